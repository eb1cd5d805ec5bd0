"""The whole network."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self

import torch
from timm.layers import BatchNormAct2d, ConvNormAct
from timm.models._efficientnet_blocks import InvertedResidual
from torch import Tensor, nn
from torch.nn.utils import fuse_conv_bn_eval

from glinet.architecture import Architecture
from glinet.network.adapters import is_adapter, merge_adapters
from glinet.network.backbone import Backbone
from glinet.network.familiarity import Familiarity
from glinet.network.head import GlinetHead, Logits, PlainHead
from glinet.network.memory import Memory

_CONV_AND_NORM: dict[type, list[tuple[str, str]]] = {
    ConvNormAct: [("conv", "bn")],
    InvertedResidual: [("conv_pw", "bn1"), ("conv_dw", "bn2"), ("conv_pwl", "bn3")],
}


class Glinet(nn.Module):
    def __init__(self, architecture: Architecture, classes: int, backbone_weights: Path | None) -> None:
        super().__init__()
        self.backbone = Backbone(architecture, backbone_weights)
        channels = self.backbone.channels
        self.head = PlainHead(channels, classes) if architecture.plain else GlinetHead(channels, classes, architecture)
        self.familiarity = Familiarity(channels)
        self.memory = Memory(channels, classes)
        self._holds_backbone = architecture.own_backbone

    def forward(self, squares: Tensor) -> Logits:  # (B, S, S, 3) uint8
        return self.head(self.backbone(squares))

    def for_inference(self) -> Self:
        """Fold the adapters, and timm's batch norms, into the weights. It cannot be trained afterwards."""
        merge_adapters(self.eval())
        for block in list(self.modules()):
            for names in _CONV_AND_NORM.get(type(block), ()):
                conv, norm = map(block.get_submodule, names)
                if isinstance(conv, nn.Conv2d) and isinstance(norm, BatchNormAct2d):
                    block.set_submodule(names[0], fuse_conv_bn_eval(conv, norm))
                    block.set_submodule(names[1], norm.act)
        return self.to(memory_format=torch.channels_last)

    def own_state(self) -> dict[str, Tensor]:
        """All but the backbone's ImageNet weights: what checkpoints and model files hold."""
        return {
            name: tensor
            for name, tensor in self.state_dict().items()
            if self._holds_backbone or is_adapter(name) or not name.startswith("backbone.")
        }

    @torch.no_grad()
    def inherit(self, base: "Glinet", classes: Mapping[int, int]) -> None:
        """Take the base's weights. `classes` gives its number for each class that goes on from one of its own."""
        ours = {name.replace(".base.", "."): tensor for name, tensor in self.state_dict().items()}  # adapted or not
        by_class = "head.classifier.weight", "head.classifier.bias", "head.classifier.fc.", "memory."
        for name, tensor in base.state_dict().items():
            own = ours[name.replace(".base.", ".")]
            if name.startswith(by_class):
                own.zero_()[list(classes)] = tensor[list(classes.values())]
            else:
                own.copy_(tensor)
