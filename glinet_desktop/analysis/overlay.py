"""The attention map as an outline or a heat map, and drawn shapes, computed once for the window and the exports."""

import math
from typing import Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from glinet.prediction import Attention

OUTLINE_COLOUR = "#38e1ff"  # far from mucosa and blood, and not the green of "all clear"
DRAWN_COLOUR = "#fff04d"  # the doctor's own boxes and arrows
_FINENESS = 448

Point = tuple[float, float]
ShapeKind = Literal["box", "arrow"]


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


def shape_lines(kind: ShapeKind, start: Point, end: Point) -> list[list[Point]]:
    (x0, y0), (x1, y1) = start, end
    if kind == "box":
        return [[start, (x1, y0), end, (x0, y1), start]]
    back, length = math.atan2(y0 - y1, x0 - x1), 0.25 * math.dist(start, end)
    left, right = ((x1 + length * math.cos(back + by), y1 + length * math.sin(back + by)) for by in (-0.45, 0.45))
    return [[start, end], [left, end, right]]


def _smoothed(line: NDArray[np.int32]) -> NDArray[np.float64]:
    """Round off the pixel steps."""
    return np.mean([np.roll(line, shift, axis=0) for shift in range(-3, 4)], axis=0)[::2]
