"""The attention map as an outline or a heat map, computed once for the window and the exports."""

import cv2
import numpy as np
from numpy.typing import NDArray

from glinet.prediction import Attention

OUTLINE_COLOUR = "#38e1ff"  # far from mucosa and blood, and not the green of "all clear"
_FINENESS = 448


def outlines(attention: Attention) -> list[NDArray[np.float64]]:
    """Closed lines where A is 0.5, as (x, y) on the picture, with pixel (0, 0) spanning 0 to 1."""
    fine = cv2.resize(attention.values, (_FINENESS, _FINENESS), interpolation=cv2.INTER_LINEAR)
    lines = cv2.findContours((fine > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    field = attention.field
    scale = np.array([field.width, field.height]) / _FINENESS
    return [(_smoothed(line[:, 0]) + 0.5) * scale + (field.left, field.top) for line in lines]


def heat_map(attention: Attention) -> NDArray[np.uint8]:
    """RGBA that spans the field: the cool part of viridis, unlike any mucosa, and clear where A is low."""
    fine = cv2.resize(attention.values, (_FINENESS // 2,) * 2, interpolation=cv2.INTER_LINEAR)
    colours = cv2.cvtColor(
        cv2.applyColorMap(cv2.convertScaleAbs(fine, alpha=0.6), cv2.COLORMAP_VIRIDIS), cv2.COLOR_BGR2RGBA
    )
    colours[..., 3] = cv2.convertScaleAbs(fine, alpha=2.5)
    return colours


def _smoothed(line: NDArray[np.int32]) -> NDArray[np.float64]:
    """Round off the pixel steps."""
    return np.mean([np.roll(line, shift, axis=0) for shift in range(-3, 4)], axis=0)[::2]
