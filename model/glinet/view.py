"""Whether the mucosa can be seen at all. The answer never stops a picture from being scored."""

import cv2
import numpy as np

from glinet.stills import Picture

_DARK = 45  # of 255, in the brightest channel
_LEAST_LIT_SHARE = 0.3
_LEAST_DETAIL = 0.006


def is_poor(square: Picture) -> bool:
    """Dark, or without detail: out of focus, smeared by motion, or red-out against the wall."""
    lit_share, detail = measure(square)
    return lit_share < _LEAST_LIT_SHARE or detail < _LEAST_DETAIL


def measure(square: Picture) -> tuple[float, float]:
    """The lit share of the field's middle, and the contrast of its fine detail."""
    square = cv2.resize(square, (224, 224), interpolation=cv2.INTER_AREA)
    middle = np.s_[28:-28, 28:-28]
    lit = cv2.max(cv2.max(square[..., 0], square[..., 1]), square[..., 2]) > _DARK
    grey = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY).astype(np.float32)
    coarse = cv2.GaussianBlur(grey, (0, 0), 2.0)
    contrast = abs(cv2.GaussianBlur(grey, (0, 0), 0.8) - coarse) / (coarse + 30)
    inner = cv2.erode(lit.astype(np.uint8), np.ones((7, 7)))[middle] > 0
    return float(lit[middle].mean()), float(np.quantile(contrast[middle][inner], 0.75)) if inner.any() else 0.0
