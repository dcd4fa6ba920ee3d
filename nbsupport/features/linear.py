"""A linear layer whose training steps ask the system for no large arrays."""

from typing import Any

import torch
from torch import Tensor, nn


class ThriftyLinear(nn.Linear):
    """Works in its input's precision, and keeps its weights and their gradients in float32.

    It gives the numbers of `nn.Linear` under `torch.autocast`, which makes up to three arrays
    of the weights' size at every step. In a large model, clearing that memory can take as long
    as the arithmetic. Here each backward pass *overwrites* the gradients, so they need no
    zeroing, and the layer may be used only once in a pass.
    """

    _rounded: Tensor | None = None

    def forward(self, x: Tensor) -> Tensor:
        working = self.weight.detach()
        if x.dtype != working.dtype:
            if self._rounded is None:
                self._rounded = torch.empty_like(working, dtype=x.dtype)
            working = self._rounded.copy_(working)
        return _Product.apply(x, self.weight, self.bias, working)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, working: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight, bias, working)
        return nn.functional.linear(x, working, bias.to(x.dtype))

    @staticmethod
    def backward(ctx: Any, *errors: Tensor) -> tuple[Tensor | None, None, None, None]:
        (x, weight, bias, working), (error,) = ctx.saved_tensors, errors
        passed_back = error @ working if ctx.needs_input_grad[0] else None
        if weight.grad is None:
            weight.grad = torch.empty_like(weight)
        # The rounded weights have done their work, so their array can take the gradient.
        room = weight.grad if working.dtype == weight.dtype else working
        weight.grad.copy_(torch.mm(error.T, x, out=room))
        bias.grad = error.sum(dim=0).to(bias.dtype)
        return passed_back, None, None, None
