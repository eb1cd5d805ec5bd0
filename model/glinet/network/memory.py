"""What each class's features are like, so that fine-tuning can rehearse a class of which it has no picture.

It is no part of the paper, and inference does not use it. A picture's summary is the mean of its features inside
the lesion and outside it, at each scale. Only a Gaussian over each class's summaries is kept.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import adaptive_avg_pool2d, layer_norm


class Memory(nn.Module):
    centres: Tensor  # (classes, size)
    axes: Tensor  # (classes, AXES, size), each as long as the spread along it
    rest: Tensor  # (classes, size): the spread that the axes leave

    AXES = 32

    def __init__(self, channels: Sequence[int], classes: int) -> None:
        super().__init__()
        size = 2 * sum(channels)
        self.register_buffer("centres", torch.zeros(classes, size))
        self.register_buffer("axes", torch.zeros(classes, self.AXES, size))
        self.register_buffer("rest", torch.zeros(classes, size))

    def known(self) -> list[int]:
        return self.centres.any(dim=1).nonzero()[:, 0].tolist()

    def recall(self, classes: Tensor, generator: torch.Generator) -> Tensor:  # (B,) -> (B, size)
        along, across = (
            torch.randn(len(classes), size, generator=generator).to(self.axes) for size in self.axes.shape[1:]
        )
        return self.centres[classes] + (along[:, None] @ self.axes[classes])[:, 0] + across * self.rest[classes]

    def fit(self, summaries: Tensor, classes: Tensor) -> None:
        for number in classes.unique().tolist():
            own = summaries[classes == number].cpu()
            centred = (own - own.mean(dim=0)) / len(own) ** 0.5
            _, spreads, axes = torch.linalg.svd(centred, full_matrices=False)
            kept = min(self.AXES, len(own) // 4)  # too few to give back any one picture's
            self.centres[number] = own.mean(dim=0)
            self.axes[number].zero_()[:kept] = spreads[:kept, None] * axes[:kept]
            self.rest[number] = (spreads[kept:, None] * axes[kept:]).norm(dim=0)


def summarise_maps(maps: Sequence[Tensor], regions: Tensor) -> Tensor:  # regions (B, S, S) -> (B, size)
    """Where the region is empty, both means are those of the whole picture."""
    return torch.cat([_means(_tokens(feature), _sides(regions, feature)).flatten(1) for feature in maps], dim=1)


def with_summaries(maps: Sequence[Tensor], regions: Tensor, summaries: Tensor) -> list[Tensor]:
    """Shift the features inside and outside the regions to these means. Their texture stays the picture's own."""
    shifted = []
    for feature, wanted in zip(maps, summaries.split([2 * feature.shape[1] for feature in maps], dim=1), strict=True):
        tokens, sides = _tokens(feature), _sides(regions, feature)
        tokens = tokens + sides.mT @ (wanted.unflatten(1, (2, -1)) - _means(tokens, sides))
        shifted.append(tokens.mT.unflatten(2, feature.shape[2:]))
    return shifted


def _tokens(feature: Tensor) -> Tensor:  # -> (B, H·W, C), normalised as the modules do first
    return layer_norm(feature.float().flatten(2).mT, feature.shape[1:2])


def _sides(regions: Tensor, feature: Tensor) -> Tensor:  # -> (B, 2, H·W): how far each token is inside, and outside
    inside = adaptive_avg_pool2d(regions, (feature.shape[2], feature.shape[3])).flatten(1)
    inside = inside / inside.amax(dim=1, keepdim=True).clamp(min=1e-6)
    return torch.stack([inside, 1 - inside], dim=1)


def _means(tokens: Tensor, sides: Tensor) -> Tensor:  # -> (B, 2, C)
    weights = sides + 1e-7
    return (weights / weights.sum(dim=2, keepdim=True)) @ tokens
