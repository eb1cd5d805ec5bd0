"""Adaptive feature fusion and enhancement (AFE)."""

import torch
from torch import Tensor, nn


class AdaptiveFusion(nn.Module):
    """Eqs. 10 and 11: ReLU(conv(α·F'G + β·F'L)), with learnt α + β = 1."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.balance = nn.Parameter(torch.zeros(()))
        self.enhance = nn.Linear(width, width)

    def forward(self, enhanced_global: Tensor, enhanced_local: Tensor) -> Tensor:
        alpha = self.balance.sigmoid()
        return self.enhance(alpha * enhanced_global + (1 - alpha) * enhanced_local).relu()
