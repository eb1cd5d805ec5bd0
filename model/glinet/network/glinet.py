"""The whole network."""

from pathlib import Path

from torch import Tensor, nn

from glinet.architecture import Architecture
from glinet.network.backbone import Backbone
from glinet.network.familiarity import Familiarity
from glinet.network.head import GlinetHead, Logits, PlainHead


class Glinet(nn.Module):
    def __init__(self, architecture: Architecture, classes: int, backbone_weights: Path | None) -> None:
        super().__init__()
        self.backbone = Backbone(architecture, backbone_weights)
        channels = self.backbone.channels
        self.head = PlainHead(channels, classes) if architecture.plain else GlinetHead(channels, classes, architecture)
        self.familiarity = Familiarity(channels)

    def forward(self, squares: Tensor) -> Logits:  # (B, S, S, 3) uint8
        return self.head(self.backbone(squares))

    def own_state(self) -> dict[str, Tensor]:
        """All but the backbone's frozen weights: what checkpoints and model files hold."""
        trained = {name for name, parameter in self.named_parameters() if parameter.requires_grad}
        return {
            name: tensor
            for name, tensor in self.state_dict().items()
            if name in trained or not name.startswith("backbone.")
        }
