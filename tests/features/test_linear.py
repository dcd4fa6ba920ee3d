import pytest
import torch
from torch import nn

from nbsupport.features.linear import ThriftyLinear


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_steps_match_torchs_own_layer_and_reuse_one_gradient_array(dtype):
    plain, thrifty = (
        nn.Sequential(kind(7, 5), nn.Sigmoid(), kind(5, 3)) for kind in (nn.Linear, ThriftyLinear)
    )
    thrifty.load_state_dict(plain.state_dict())
    optimiser, arrays = torch.optim.SGD([*plain.parameters(), *thrifty.parameters()], 0.1), []
    for x in torch.randn(3, 4, 7, generator=torch.Generator().manual_seed(0)):
        plain.zero_grad()
        with torch.autocast("cpu", dtype, dtype == torch.bfloat16):
            expected = plain(x)
        found = thrifty(x.to(dtype))
        for output in (expected, found):
            output.float().square().sum().backward()
        optimiser.step()
        torch.testing.assert_close(found, expected)
        torch.testing.assert_close(thrifty.state_dict(), plain.state_dict())
        arrays.append(thrifty[0].weight.grad)
    assert arrays[0] is arrays[-1]
