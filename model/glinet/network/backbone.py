"""The backbone (eq. 1): pictures in, feature maps F1 to F4 out."""

import warnings
from pathlib import Path
from typing import Any

import timm
import torch
from torch import Tensor, nn

from glinet.architecture import Architecture, Depth
from glinet.hub import check_name
from glinet.network.adapters import add_adapters, is_adapter

warnings.filterwarnings("ignore", module="timm.layers.interpolate")  # about its own code, at other sizes than 224


class Backbone(nn.Module):
    """A frozen timm model, with the preprocessing that it was trained with, and adapters if wanted."""

    mean: Tensor
    std: Tensor

    def __init__(self, architecture: Architecture, weights: Path | None) -> None:
        super().__init__()
        check_name(architecture.backbone)
        config: Any = timm.get_pretrained_cfg(architecture.backbone)
        options: dict[str, Any] = {"img_size": architecture.size} if config.fixed_input_size else {}
        stages: Any = timm.create_model(
            architecture.backbone,
            pretrained=weights is not None,
            pretrained_cfg_overlay={"file": str(weights)},
            features_only=True,
            out_indices=(-4, -3, -2, -1),
            **options,
        ).requires_grad_(False)
        self.stages: nn.Module = stages
        self.channels: list[int] = stages.feature_info.channels()
        self.register_buffer("mean", 255 * torch.tensor(config.mean), persistent=False)
        self.register_buffer("std", 255 * torch.tensor(config.std), persistent=False)
        if architecture.adapter_rank:
            for stage in list(self.stages.children())[-architecture.adapted_stages :]:
                add_adapters(stage, architecture.adapter_rank)

    def train_to(self, depth: Depth) -> None:
        for name, parameter in self.named_parameters():
            parameter.requires_grad = depth == "everything" or (depth == "adapters" and is_adapter(name))

    def train(self, mode: bool = True) -> "Backbone":
        """Nothing is dropped at random, and running statistics move only where the weights do."""
        super().train(False)
        for module in self.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.train(mode and module.weight.requires_grad)
        return self

    def forward(self, squares: Tensor) -> list[Tensor]:  # (B, S, S, 3) uint8 -> 4 x (B, C, H, W)
        maps = self.stages(((squares - self.mean) / self.std).permute(0, 3, 1, 2))
        if getattr(self.stages, "output_fmt", None) == "NHWC":
            return [feature.permute(0, 3, 1, 2) for feature in maps]
        return maps
