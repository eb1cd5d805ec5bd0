"""After training, on validation pictures: make the scores honest, and choose the thresholds."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from glinet.modelfile import ModelCard
from glinet.training.recipe import Recipe

_FEWEST_NORMALS = 20  # with fewer, a chosen threshold would be noise


def calibrated(card: ModelCard, logits: Tensor, classes: Tensor, recipe: Recipe) -> ModelCard:
    temperature = fit_temperature(logits, classes)
    is_normal = torch.tensor([name in card.normal for name in card.classes])
    suspicions = 1 - (logits / temperature).softmax(dim=1)[:, is_normal].sum(dim=1)
    threshold = choose_threshold(suspicions[is_normal[classes]].numpy(), recipe.false_flag_share)
    return replace(card, temperature=temperature, threshold=threshold)


def calibrated_like(base: ModelCard, card: ModelCard) -> ModelCard:
    """A unit's normal pictures are mostly the hard ones, so they do not choose a fine-tuned model's threshold.

    Each further lesion class adds to the suspicion of normal pictures, so the odds needed grow too, at most twofold.
    """
    odds = base.threshold / (1 - base.threshold) * min(max(len(card.lesions) / len(base.lesions), 1), 2)
    return replace(card, temperature=base.temperature, threshold=min(round(odds / (1 + odds), 2), 0.99))


def choose_candidate_threshold(of_flagged: Sequence[float], highest: float) -> float:
    """From the screening network's suspicion of the pictures that the model flags: one that lets 98% through."""
    lowest = float(np.quantile(of_flagged, 0.02, method="lower")) if of_flagged else highest
    return min(max(math.floor(100 * lowest) / 100, 0.01), highest)


def fit_temperature(logits: Tensor, classes: Tensor) -> float:
    """The one that makes the labels likeliest, with every class counting the same."""
    weights = 1 / classes.bincount(minlength=logits.shape[1]).clamp(min=1)
    candidates = np.geomspace(0.5, 4, 61).round(2).tolist()
    return min(candidates, key=lambda temperature: float(cross_entropy(logits / temperature, classes, weights)))


def choose_threshold(normal_suspicions: np.ndarray, false_flag_share: float) -> float:
    """The lowest, in hundredths from 0.5 up, that flags no more than this share of the normal pictures."""
    if len(normal_suspicions) < _FEWEST_NORMALS:
        return 0.5
    steps = (step / 100 for step in range(50, 100))
    return next((step for step in steps if (normal_suspicions >= step).mean() <= false_flag_share), 0.99)
