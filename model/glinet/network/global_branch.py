"""The global branch (GB): what the picture shows as a whole."""

from timm.layers import ConvNormAct, LayerNorm2d
from torch import Tensor, nn


class PromptExtractor(nn.Module):
    """LCPE, eq. 6: P = sigmoid(FC(ReLU(FC(g))))."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(width, width)
        self.second = nn.Linear(width, width)

    def forward(self, summary: Tensor) -> Tensor:
        return self.second(self.first(summary).relu()).sigmoid()


class GlobalBranch(nn.Module):
    """Eq. 5: g = pool(convs(F4)) + F'G. The first term is the same in both rounds, so it is a step of its own."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.convs = nn.Sequential(
            LayerNorm2d(channels), ConvNormAct(channels, 2 * width, 1), ConvNormAct(2 * width, width, 3)
        )
        self.extractor = PromptExtractor(width)

    def pool(self, deepest: Tensor) -> Tensor:  # (B, C, H, W) -> (B, width)
        return self.convs(deepest).mean(dim=(2, 3))

    def forward(self, pooled: Tensor, enhanced_global: Tensor) -> Tensor:
        return self.extractor(pooled + enhanced_global)
