"""The choices that fix a network's shape."""

from dataclasses import dataclass
from typing import Literal, get_args

Part = Literal["GB", "LB", "LEM", "AFE"]
Depth = Literal["modules", "adapters", "everything"]
"""How much a run trains: the GLI-Net modules, the backbone's adapters too, or all weights."""


@dataclass(frozen=True)
class Architecture:
    backbone: str = "swin_tiny_patch4_window7_224.ms_in22k_ft_in1k"
    """Any timm model with four or more feature maps."""
    size: int = 224
    """Side of the square that the field is stretched to."""
    width: int = 96
    """Channels of the GLI-Net modules."""
    adapter_rank: int = 0
    adapted_stages: int = 2
    """How many of the backbone's last stages get adapters, if the rank is above 0."""
    own_backbone: bool = False
    """Whether the backbone has been trained too, so that the model file holds it."""
    without: tuple[Part, ...] = ()
    """Modules left out, as in the paper's ablation."""
    plain: bool = False
    """The baseline: timm's pooling classifier in place of all GLI-Net modules."""

    def __post_init__(self) -> None:
        if not set(self.without) <= set(get_args(Part)) or {"GB", "LB"} <= set(self.without):
            raise ValueError("only GB, LB, LEM and AFE can be left out, and not both branches")
        if not (32 <= self.size <= 1024 and 3 <= self.width <= 1024 and 0 <= self.adapter_rank <= 256):
            raise ValueError("the size is 32 to 1024, the width 3 to 1024, and the adapters' rank 0 to 256")

    @property
    def has_map(self) -> bool:
        return not self.plain and "LB" not in self.without
