"""How far a picture lies from all that the network was trained on. It is no part of the paper."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm


class Familiarity(nn.Module):
    """A Gaussian over pooled backbone features, kept as its main axes and one variance for the rest."""

    centre: Tensor
    axes: Tensor
    spread: Tensor
    limit: Tensor

    AXES = 128

    def __init__(self, channels: Sequence[int]) -> None:
        super().__init__()
        size = channels[2]
        self.register_buffer("centre", torch.zeros(size))
        self.register_buffer("axes", torch.zeros(size, self.AXES))
        self.register_buffer("spread", torch.ones(self.AXES + 1))
        self.register_buffer("limit", torch.ones(()))

    @staticmethod
    def embed(maps: Sequence[Tensor]) -> Tensor:  # -> (B, size)
        """Pool F3: F2 finds rooms and faces familiar, and training narrows F4 to the classes."""
        pixels = maps[2].float().flatten(2).transpose(1, 2)
        return layer_norm(pixels, pixels.shape[-1:]).mean(dim=1)

    def forward(self, embeddings: Tensor) -> Tensor:
        """The Mahalanobis distance, as a share of the limit: above 1 is unfamiliar."""
        centred = embeddings - self.centre
        along = centred @ self.axes
        rest = (centred - along @ self.axes.T).norm(dim=1, keepdim=True)
        return (torch.cat([along, rest], dim=1) / self.spread).norm(dim=1) / self.limit

    def fit(self, embeddings: Tensor, held_out: Tensor, margin: float) -> None:
        """Put the limit `margin` times as far out as the furthest held-out picture."""
        embeddings = embeddings.cpu()
        centre = embeddings.mean(dim=0)
        variances, axes = torch.linalg.eigh((embeddings - centre).T.cov())
        kept = min(self.AXES, len(embeddings) // 4, len(axes) // 2)
        floor = variances[: len(axes) - kept].mean().clamp(min=1e-6)
        self.centre.copy_(centre)
        self.axes.zero_()[:, :kept] = axes.flip(1)[:, :kept]
        self.spread.fill_(floor.sqrt())[:kept] = variances.flip(0)[:kept].clamp(min=floor).sqrt()
        self.limit.fill_(1)
        self.limit.fill_(margin * self(held_out).max())

    def admit(self, embeddings: Tensor) -> None:
        """Move the limit out, if need be, until nearly all of these are familiar."""
        self.limit *= self(embeddings).quantile(0.98).clamp(min=1)
