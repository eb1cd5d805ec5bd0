"""From feature maps to class and attention: the paper's modules wired together, and the plain baseline."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from timm.layers import NormMlpClassifierHead
from torch import Tensor, nn

from glinet.architecture import Architecture
from glinet.network.exchange import Exchange
from glinet.network.fusion import AdaptiveFusion
from glinet.network.global_branch import GlobalBranch
from glinet.network.local_branch import LocalBranch


class Logits(NamedTuple):
    classes: Tensor  # (B, classes), before eq. 12's softmax
    attention: Tensor | None  # (B, H, W), before eq. 8's sigmoid; None without a local branch


class GlinetHead(nn.Module):
    """Eqs. 5, 7 and 9 feed each other, so they run for two rounds with shared weights.

    A branch that is left out contributes zeros. Without LEM there is one round; without AFE, a mean.
    """

    def __init__(self, channels: Sequence[int], classes: int, architecture: Architecture) -> None:
        super().__init__()
        self.width = width = architecture.width
        without = architecture.without
        self.global_branch = None if "GB" in without else GlobalBranch(channels[-1], width)
        self.local_branch = None if "LB" in without else LocalBranch(channels, width)
        self.exchange = None if "LEM" in without else Exchange(width)
        self.fusion = None if "AFE" in without else AdaptiveFusion(width)
        self.classifier = nn.Linear(width, classes)

    def forward(self, maps: Sequence[Tensor]) -> Logits:
        prompt = region = enhanced_global = enhanced_local = maps[0].new_zeros(len(maps[0]), self.width)
        attention = None
        pooled = self.global_branch.pool(maps[-1]) if self.global_branch else None
        merged = self.local_branch.pyramid(maps) if self.local_branch else None

        for is_first in (True, False) if self.exchange else (True,):
            if self.global_branch:
                prompt = self.global_branch(pooled, enhanced_global)
            if self.local_branch:
                attention, region = self.local_branch(merged, prompt if is_first else enhanced_local)
            enhanced_global, enhanced_local = self.exchange(prompt, region) if self.exchange else (prompt, region)

        enhanced = (enhanced_global, enhanced_local)
        fused = self.fusion(*enhanced) if self.fusion else torch.stack(enhanced).mean(dim=0)
        return Logits(self.classifier(fused), attention)


class PlainHead(nn.Module):
    """What timm puts on a backbone: pool, normalise, classify."""

    def __init__(self, channels: Sequence[int], classes: int) -> None:
        super().__init__()
        self.classifier = NormMlpClassifierHead(channels[-1], classes)

    def forward(self, maps: Sequence[Tensor]) -> Logits:
        return Logits(self.classifier(maps[-1]), None)
