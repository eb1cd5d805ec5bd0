"""The local branch (LB): where the lesion is, and what it looks like."""

from collections.abc import Sequence

from timm.layers import ConvNormAct, LayerNorm2d
from torch import Tensor, nn
from torch.nn.functional import interpolate


class Pyramid(nn.Module):
    """Merges F4 down to F1. The deepest map alone is too coarse to show a small polyp."""

    def __init__(self, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.laterals = nn.ModuleList(nn.Sequential(LayerNorm2d(c), nn.Conv2d(c, width, 1)) for c in channels)
        self.blends = nn.ModuleList(ConvNormAct(width, width, 3) for _ in channels[1:])

    def forward(self, maps: Sequence[Tensor]) -> Tensor:  # -> (B, width, S/4, S/4)
        *finer, merged = (lateral(feature) for lateral, feature in zip(self.laterals, maps, strict=True))
        for blend, feature in zip(self.blends, reversed(finer), strict=True):
            merged = feature + interpolate(blend(merged), size=feature.shape[2:], mode="bilinear")
        return merged


class PromptReceiver(nn.Module):
    """LCPR, eq. 7: X = F ⊗ ReLU(FC(F'L))."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Linear(width, width)
        nn.init.normal_(self.gate.weight, std=0.01)
        nn.init.ones_(self.gate.bias)  # start open, or the ReLU can shut the branch off for good

    def forward(self, features: Tensor, prompt: Tensor) -> Tensor:
        return features * self.gate(prompt).relu()[:, :, None, None]


class LesionRegionDetector(nn.Module):
    """LRD, eq. 8: A = sigmoid(conv(ReLU(conv(X)))) and R = Σ A·X / (Σ A + 1)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width // 3, 3, padding=1)
        self.second = nn.Conv2d(width // 3, 1, 3, padding=1)

    def forward(self, modulated: Tensor) -> tuple[Tensor, Tensor]:
        """Return the logits of A, (B, H, W), and R, (B, width)."""
        logits = self.second(self.first(modulated).relu())
        attention = logits.sigmoid()
        region = (attention * modulated).sum(dim=(2, 3)) / (attention.sum(dim=(2, 3)) + 1)
        return logits[:, 0], region


class LocalBranch(nn.Module):
    def __init__(self, channels: Sequence[int], width: int) -> None:
        super().__init__()
        self.pyramid = Pyramid(channels, width)
        self.receiver = PromptReceiver(width)
        self.detector = LesionRegionDetector(width)

    def forward(self, merged: Tensor, prompt: Tensor) -> tuple[Tensor, Tensor]:
        """One round, on the output of `pyramid`."""
        return self.detector(self.receiver(merged, prompt))
