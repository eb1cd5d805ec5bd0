"""The joint loss (eqs. 13 to 15)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d, binary_cross_entropy_with_logits, cross_entropy, softplus

from glinet.network.head import Logits


class Targets(NamedTuple):
    classes: Tensor  # (B, classes) probabilities
    masks: Tensor  # (B, S, S) in 0..1; all zero for a normal picture
    masked: Tensor  # (B,) bool; False for a lesion whose place is not known


def detection_loss(logits: Tensor, masks: Tensor, masked: Tensor, dice_weight: float = 1.0) -> Tensor:
    """Eq. 13, plus Dice where there is a lesion: cross-entropy alone favours empty maps on small ones.

    A lesion without a mask only asks that the map be high somewhere. That means a patch, away from
    the border: if one pixel will do, the network lights a black corner.
    """
    margin = logits.shape[1] // 7
    inner = logits[:, margin : logits.shape[1] - margin, margin : logits.shape[2] - margin].flatten(1)
    somewhere = softplus(-inner.topk(inner.shape[1] // 20 + 1).values).mean(dim=1)
    masks = adaptive_avg_pool2d(masks, (logits.shape[1], logits.shape[2])).flatten(1)
    logits = logits.flatten(1)
    attention = logits.sigmoid()
    entropy = binary_cross_entropy_with_logits(logits, masks, reduction="none").mean(dim=1)
    dice = 1 - (2 * (attention * masks).sum(dim=1) + 1) / (attention.sum(dim=1) + masks.sum(dim=1) + 1)
    return torch.where(masked, entropy + dice_weight * dice * masks.any(dim=1), 0.1 * somewhere).mean()


def joint_loss(
    logits: Logits, targets: Targets, class_weight: float, detection_weight: float = 1.0, smoothing: float = 0.0
) -> Tensor:
    """Eq. 15: L = L_det + λ·L_cls, where λ is `class_weight` and L_cls is eq. 14."""
    loss = class_weight * cross_entropy(logits.classes.float(), targets.classes, label_smoothing=smoothing)
    if logits.attention is None or not detection_weight:
        return loss
    return loss + detection_weight * detection_loss(logits.attention.float(), targets.masks, targets.masked)
