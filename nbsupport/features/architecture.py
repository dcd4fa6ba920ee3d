"""The multimodal autoencoder's layers, built from the paper's notation."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor, nn

from nbsupport.errors import UserError


@dataclass(frozen=True)
class Architecture:
    """The encoder's widths: layers that each network has to itself, then shared ones.

    The last shared layer is the bottleneck, and the decoder mirrors the encoder.
    """

    separate: tuple[int, ...]
    shared: tuple[int, ...]

    @classmethod
    def parse(cls, notation: str, networks: int) -> "Architecture":
        """Read "[6 x n, 6 x 2500, 9000, 1200]" or, for one network, "[n, 2000, 600]".

        "N x" stands for however many networks there are.
        """
        text = re.sub(r"[\s\[\]]", "", notation).replace("\N{MULTIPLICATION SIGN}", "x")
        copies, width = r"(?:\d+|N)x", r"[1-9]\d*"
        form = re.fullmatch(rf"(?:{copies})?n((?:,{copies}{width})*)((?:,{width})+)", text)
        if form is None:
            raise UserError(
                f"The architecture {notation!r} is not in the form '[N x n, N x 512, 600]': "
                "the input, any layers for each network, then at least one shared layer."
            )
        stated = {int(count) for count in re.findall(r"(\d+)x", text)}
        if text.startswith("n"):
            stated.add(1)
        if stated - {networks}:
            raise UserError(
                f"The architecture {notation!r} does not fit {networks} networks. "
                "Write 'N x' to mean one copy for each."
            )
        separate, shared = (re.findall(r"(\d+)(?:,|$)", part) for part in form.groups())
        return cls(tuple(map(int, separate)), tuple(map(int, shared)))


class MultimodalAutoencoder(nn.Module):
    """Encodes one profile per network into a single code, and decodes them all again.

    `encode` and `decode` both stop before their last activation: the recipe picks it.
    """

    def __init__(
        self,
        inputs: Sequence[int],
        architecture: Architecture,
        activation: Callable[[], nn.Module],
        linear: type[nn.Linear] = nn.Linear,
    ) -> None:
        super().__init__()

        def layers(widths: Sequence[int]) -> nn.Sequential:
            pairs = ((nn.utils.skip_init(linear, a, b), activation()) for a, b in pairwise(widths))
            return nn.Sequential(*(layer for pair in pairs for layer in pair))

        branches = [(size, *architecture.separate) for size in inputs]
        self.widths = [branch[-1] for branch in branches]
        trunk = (sum(self.widths), *architecture.shared)
        self.branches_in = nn.ModuleList(map(layers, branches))
        self.trunk_in = layers(trunk)[:-1]
        self.trunk_out = layers(trunk[::-1])[:-1]
        self.branches_out = nn.ModuleList(
            nn.Sequential(activation(), *layers(b[::-1]))[:-1] for b in branches
        )

    def encode(self, profiles: Sequence[Tensor]) -> Tensor:
        """A batch x columns tensor for each network -> batch x bottleneck."""
        separate = [branch(x) for branch, x in zip(self.branches_in, profiles, strict=True)]
        return self.trunk_in(torch.cat(separate, dim=1))

    def decode(self, code: Tensor) -> list[Tensor]:
        """Batch x bottleneck -> a batch x columns tensor for each network."""
        separate = self.trunk_out(code).split(self.widths, dim=1)
        return [branch(h) for branch, h in zip(self.branches_out, separate, strict=True)]

    def initialise(self, generator: torch.Generator) -> None:
        """Glorot's uniform weights, and zero biases."""
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.xavier_uniform_(layer.weight, generator=generator)
                nn.init.zeros_(layer.bias)
