"""The whole network."""

from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from glinet.architecture import Architecture
from glinet.network.adapters import is_adapter
from glinet.network.backbone import Backbone
from glinet.network.familiarity import Familiarity
from glinet.network.head import GlinetHead, Logits, PlainHead
from glinet.network.memory import Memory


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
