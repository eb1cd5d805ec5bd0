"""Low-rank adapters: they adapt the backbone, yet the model file need not hold it."""

import torch
from torch import Tensor, nn


class AdaptedLinear(nn.Module):
    """A frozen linear layer plus a learnt correction of low rank, which starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, rank, bias=False)
        self.up = nn.Linear(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x: Tensor) -> Tensor:
        return self.base(x) + self.up(self.down(x))

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        self.base.weight += self.up.weight @ self.down.weight
        return self.base


def is_adapter(parameter_name: str) -> bool:
    return parameter_name.endswith((".down.weight", ".up.weight"))


def add_adapters(module: nn.Module, rank: int) -> None:
    for name, layer in list(module.named_modules()):
        if isinstance(layer, nn.Linear):
            module.set_submodule(name, AdaptedLinear(layer, rank))


def merge_adapters(module: nn.Module) -> None:
    """Fold the corrections into the weights, after which they cost nothing to run."""
    for name, layer in list(module.named_modules()):
        if isinstance(layer, AdaptedLinear):
            module.set_submodule(name, layer.merged())
