"""The field of view: the part of a picture that the endoscope sees.

Training and inference both cut the field out with `Field.cut`, and every map returns to the
picture through `Field.place`, so the two cannot disagree about geometry.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from glinet.stills import Picture

_GRID = 192  # the field is sought on a square of this size
_SMALLEST_SHARE = 0.12  # less of the picture than this is a lit spot in a dark view, not a field


class Field(NamedTuple):
    """A box in pixels of the shown picture; `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def cut(self, picture: Picture, size: int) -> Picture:
        """The whole field as a square. It is stretched: a centre crop would lose lesions at the edge."""
        square, halvings = picture[self.slices], (min(self.width, self.height) // size).bit_length() - 1
        for halving in range(halvings, 0, -1):  # averaging is many times as fast by halves
            square = cv2.resize(square, (size << halving,) * 2, interpolation=cv2.INTER_LINEAR)
        return cv2.resize(square, (size, size), interpolation=cv2.INTER_AREA)

    def place(self, square: NDArray[np.uint8], shape: Sequence[int]) -> NDArray[np.uint8]:
        """Undo `cut` for a map: lay it over the field of a picture of `shape`, with zero outside."""
        placed = np.zeros(shape[:2], np.uint8)
        placed[self.slices] = cv2.resize(square, (self.width, self.height), interpolation=cv2.INTER_LINEAR)
        return placed

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        """The picture's pixel at these shares of the field's width and height."""
        return self.left + int(x * self.width), self.top + int(y * self.height)

    def holds(self, other: "Field") -> bool:
        """Whether `other` lies inside, give or take a ragged edge."""
        slack = 0.04 * max(self.width, self.height)
        overhang = (self.left - other.left, self.top - other.top, other.right - self.right, other.bottom - self.bottom)
        return max(overhang) <= slack


def find_field(*pictures: Picture) -> Field:
    """Find the field of one picture, or the steady field of several frames of one size."""
    height, width = pictures[0].shape[:2]
    left, top, across, down = cv2.boundingRect(find_outline(*pictures))
    if across * down < _SMALLEST_SHARE * _GRID**2:
        return Field(0, 0, width, height)
    right, bottom = math.ceil((left + across) * width / _GRID), math.ceil((top + down) * height / _GRID)
    return Field(left * width // _GRID, top * height // _GRID, right, bottom)


def find_outline(*pictures: Picture) -> NDArray[np.uint8]:
    """The field's own shape, as a mask on a small square that spans the picture. It is empty if nothing is lit."""
    lit = (np.mean([_lit(picture) for picture in pictures], axis=0) >= 0.25).astype(np.uint8)
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((5, 5)))  # drops text
    lit = cv2.morphologyEx(lit, cv2.MORPH_CLOSE, np.ones((3, 3)))
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, np.ones((13, 13)))  # parts the field from logos and insets
    parts = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not parts:
        return lit
    largest = max(map(cv2.contourArea, parts))
    kept = [part for part in parts if cv2.contourArea(part) >= 0.3 * largest]  # dark lumen may cut the field in two
    return cv2.fillConvexPoly(np.zeros_like(lit), cv2.convexHull(np.concatenate(kept)), 255)


def find_panels(picture: Picture) -> NDArray[np.uint8]:
    """Mark the flat green or blue panels on which processors draw the scope guide."""
    red, green, blue = cv2.split(picture)
    cool = cv2.subtract(cv2.max(green, blue), red) > 60
    flat = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, np.ones((3, 3))) <= 4
    core = cv2.morphologyEx((cool & flat).astype(np.uint8), cv2.MORPH_OPEN, np.ones((9, 9)))
    panels = np.zeros_like(core)
    if core.any():
        left, top, width, height = cv2.boundingRect(core)
        if cool[top : top + height, left : left + width].mean() > 0.8:  # dye makes no rectangle
            panels[max(top - 4, 0) : top + height + 4, max(left - 4, 0) : left + width + 4] = 1
    return panels


def _lit(picture: Picture) -> NDArray[np.bool_]:
    """What differs from the surround, which is dark and even but seldom quite black."""
    small = cv2.resize(picture, (2 * _GRID, 2 * _GRID), interpolation=cv2.INTER_NEAREST)
    small = cv2.resize(small, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
    rim = np.concatenate([small[1], small[-2], small[:, 1], small[:, -2]])
    dark = rim[(rim.max(axis=1) < 48) & (np.ptp(rim, axis=1) < 8)]
    surround = np.median(dark, axis=0) if len(dark) else np.zeros(3)
    red, green, blue = cv2.split(cv2.subtract(small, (*surround, 0)))
    tinted = cv2.subtract(red, blue) > 5  # mucosa stays reddish far into the shadows
    return ((cv2.max(cv2.max(red, green), blue) > 14) | tinted) & (find_panels(small) == 0)
