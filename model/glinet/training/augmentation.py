"""One random variation of a training picture, made to leave the lesion as the only clue to the class."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from glinet.field import find_panels
from glinet.training import furniture, grafts, optics
from glinet.training.truth import Annotated, Mask

Donors = Callable[[], Annotated]
"""Gives another picture of the same size, with a masked lesion."""

_CLOSEST_ZOOM = 2.4


def remove_lesion(source: Annotated, rng: Generator) -> Annotated | None:
    """A normal frame from a masked picture: its lesion covered, or a close view that misses it."""
    picture, mask = source
    assert mask is not None
    if rng.random() < 0.8 and (covered := grafts.cover(picture, mask, mask, rng)) is not None:
        return Annotated(covered, np.zeros_like(mask))
    wide = grafts.widen(mask)
    for zoom in np.linspace(1.3, _CLOSEST_ZOOM, 12):
        view = _view(zoom, len(picture), len(picture), rng)
        if not cv2.warpAffine(wide, view, wide.shape).any():
            return _warp(source, view, len(picture))
    return None


def add_decoy(source: Annotated, donors: Donors, rng: Generator) -> Annotated:
    """Graft plain mucosa in a lesion's shape, away from any lesion."""
    picture, mask = source
    donor_picture, shape = donors()
    assert shape is not None
    keep = np.zeros_like(shape) if mask is None else grafts.widen(mask)
    if rng.random() < 0.7:
        if not (shape & keep).any() and (covered := grafts.cover(picture, shape, keep, rng)) is not None:
            return Annotated(covered, mask)
    else:
        plain = np.roll(shape, len(shape) // 3, axis=int(rng.integers(2))) & ~grafts.widen(shape, 16)
        if (graft := grafts.transplant(picture, donor_picture, plain, rng)) and not (graft[1] & keep).any():
            return Annotated(graft[0], mask)
    return source


def black_out_panels(source: Annotated) -> Annotated:
    """In HyperKvasir the panel's colour gives the label away; `vary` paints panels on at random."""
    return source._replace(
        picture=cv2.copyTo(np.zeros_like(source.picture), find_panels(source.picture), source.picture)
    )


def vary(source: Annotated, size: int, rng: Generator, *, may_zoom: bool, normal: bool) -> Annotated:
    """Reframe, recolour and degrade a square picture to `size`. Most of a masked lesion stays in view."""
    for _ in range(5):
        close = may_zoom and rng.random() < 0.25
        zoom = rng.uniform(1.3, _CLOSEST_ZOOM) if close else rng.uniform(0.85, 1.25 if may_zoom else 1.0)
        picture, mask = _warp(source, _view(zoom, len(source.picture), size, rng), size)
        picture = optics.recolour(picture, rng)
        if normal and rng.random() < 0.08:  # fast withdrawal, or the lens against the wall
            picture = cv2.GaussianBlur(optics.smear(picture, rng.uniform(4, 24), rng), (0, 0), rng.uniform(0.5, 5))
        hidden = _furnish(picture, rng)
        if mask is None or source.mask is None:
            break
        mask &= ~hidden
        if mask.mean() >= min(0.6 * zoom**2 * source.mask.mean(), 0.3 * 255):
            break
    else:
        picture, mask = (cv2.resize(part, (size, size), interpolation=cv2.INTER_AREA) for part in source)
    picture = optics.degrade(picture, rng)
    turns, mirror = int(rng.choice([0, 0, 1, 2, 3])), np.s_[:, :: rng.choice([1, -1])]
    return Annotated(np.rot90(picture, turns)[mirror], None if mask is None else np.rot90(mask, turns)[mirror])


def _furnish(picture: np.ndarray, rng: Generator) -> Mask:
    hidden = np.zeros(picture.shape[:2], np.uint8)
    if rng.random() < 0.6:
        hidden |= furniture.add_border(picture, rng)
    if rng.random() < 0.4:
        colours = [furniture.BLACK, furniture.GUIDE_GREEN, furniture.GUIDE_GREEN, rng.integers(0, 200, 3).tolist()]
        hidden |= furniture.add_inset(picture, tuple(colours[rng.integers(len(colours))]), rng)
    if rng.random() < 0.35:
        furniture.add_text(picture, rng)
    return hidden


def _view(zoom: float, side: int, size: int, rng: Generator) -> np.ndarray:
    """The affine map from a square of `side` to a random view of it, of `size`."""
    slack = max(1 - 1 / zoom, 0.08) / 2
    centre = side * (0.5 + rng.uniform(-slack, slack, 2))
    view = cv2.getRotationMatrix2D(centre.tolist(), rng.uniform(0, 360) * (rng.random() < 0.4), zoom * size / side)
    view *= np.exp(rng.uniform(-0.08, 0.08, (2, 1)))
    view[:, 2] = size / 2 - view[:, :2] @ centre
    return view


def _warp(source: Annotated, view: np.ndarray, size: int) -> Annotated:
    mask = None if source.mask is None else cv2.warpAffine(source.mask, view, (size, size))
    return Annotated(cv2.warpAffine(source.picture, view, (size, size)), mask)
