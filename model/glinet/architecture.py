"""The choices that fix a network's shape."""

from dataclasses import dataclass
from typing import Literal

Part = Literal["GB", "LB", "LEM", "AFE"]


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
    without: tuple[Part, ...] = ()
    """Modules left out, as in the paper's ablation."""
    plain: bool = False
    """The baseline: timm's pooling classifier in place of all GLI-Net modules."""

    @property
    def has_map(self) -> bool:
        return not self.plain and "LB" not in self.without
