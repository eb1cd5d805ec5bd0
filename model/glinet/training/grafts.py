"""Moving patches of mucosa, to make the whole normal frames that the public data lacks.

A model that has only seen frames with lesions learns that every frame has one. Covering a lesion
with the picture's own mucosa gives a normal frame from the same scope and hospital. Pictures of
every class get such patches, so that a patch says nothing.
"""

import cv2
import numpy as np
from numpy.random import Generator

from glinet.stills import Picture
from glinet.training.truth import Mask

_MARGIN = 9  # pixels around a lesion that go with it: its rim and shadow
_COARSE = 4  # matching and shading work at this fraction of the size


def widen(mask: Mask, pixels: int = _MARGIN) -> Mask:
    return (cv2.distanceTransform(255 - mask, cv2.DIST_L2, 3) <= pixels).astype(np.uint8) * 255


def cover(picture: Picture, region: Mask, avoid: Mask, rng: Generator) -> Picture | None:
    """Hide `region` under well-matching mucosa from outside `avoid`; None if there is none."""
    for outline in cv2.findContours(widen(region), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        hole = cv2.drawContours(np.zeros_like(region), [outline], 0, 255, -1)
        donor = _matching_donor(picture, hole, widen(avoid | region, 5), rng)
        if donor is None:
            return None
        picture = _blend(picture, donor, hole)
    return picture


def transplant(picture: Picture, donor: Picture, region: Mask, rng: Generator) -> tuple[Picture, Mask] | None:
    """Graft a region of another picture, mostly smaller, at a random lit place; return it with its new mask."""
    left, top, width, height = cv2.boundingRect(region)
    side = len(picture)
    if not width or min(left, top, side - left - width, side - top - height) < _MARGIN:
        return None
    centre = (left + width / 2, top + height / 2)
    scale = min(rng.uniform(0.08, 0.3) * side / max(width, height), 1.2)
    move = cv2.getRotationMatrix2D(centre, rng.uniform(0, 360), scale)
    move[:, 2] += rng.uniform(0.15, 0.85, 2) * side - centre
    moved = cv2.warpAffine(region, move, (side, side), flags=cv2.INTER_NEAREST)
    hole = widen(moved, 7)
    if not moved.any() or _unlit(picture)[hole > 0].mean() > 0.02:
        return None
    donor = cv2.GaussianBlur(donor, (0, 0), 0.35 / scale)
    return _blend(picture, cv2.warpAffine(donor, move, (side, side), borderMode=cv2.BORDER_REFLECT), hole), moved


def _unlit(picture: Picture) -> np.ndarray:
    return picture[..., 0] < 24


def _matching_donor(picture: Picture, hole: Mask, avoid: Mask, rng: Generator) -> Picture | None:
    """A shifted, perhaps mirrored copy of the picture whose mucosa fits the hole's rim."""
    small = picture[::_COARSE, ::_COARSE]
    lit = ~_unlit(small)
    inside = (hole[::_COARSE, ::_COARSE] > 0) & lit
    rim = (cv2.dilate(inside.astype(np.uint8), np.ones((5, 5))) > 0) & ~inside & lit
    if not (inside.any() and rim.any()):
        return None
    left, top, width, height = cv2.boundingRect((inside | rim).astype(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    mirror = np.s_[:: rng.choice([1, -1]), :: rng.choice([1, -1])]

    def under(image: np.ndarray, stencil: np.ndarray) -> np.ndarray:  # the stencil's weighted sum at every shift
        return cv2.matchTemplate(image[mirror].astype(np.float32), stencil[window].astype(np.float32), cv2.TM_CCORR)

    grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY) / 255
    misfit = under(grey**2, rim) - 2 * under(grey, rim * grey)
    misfit[(under(avoid[::_COARSE, ::_COARSE] > 0, inside) > 0.5) | (under(~lit, inside) > 0.03 * inside.sum())] = (
        np.inf
    )
    y, x = np.unravel_index(misfit.argmin(), misfit.shape)
    if np.isinf(misfit[y, x]):
        return None
    return np.roll(picture[mirror], ((top - y) * _COARSE, (left - x) * _COARSE), axis=(0, 1))


def _blend(picture: Picture, donor: Picture, hole: Mask) -> Picture:
    """Fill the hole from the donor, shaded to meet the picture at the rim, and feathered."""
    side = len(picture)
    small, small_donor = (cv2.resize(p, None, fx=1 / _COARSE, fy=1 / _COARSE) for p in (picture, donor))
    inside = hole[::_COARSE, ::_COARSE]
    rim = (cv2.dilate(inside, np.ones((3, 3))) > inside) & ~_unlit(small) & ~_unlit(small_donor)
    ratio = np.log((small + np.float32(12)) / (small_donor + np.float32(12)))
    known = np.dstack([ratio, np.ones_like(ratio[..., 0])]) * rim[..., None]
    spread = cv2.GaussianBlur(known, (0, 0), 1.5) + 0.05 * cv2.GaussianBlur(known, (0, 0), 7)
    gain = cv2.resize(np.exp(spread[..., :3] / (spread[..., 3:] + 1e-7)), (side, side))
    weight = cv2.blur(hole, (7, 7)) * ~_unlit(picture) / np.float32(255)
    shaded = cv2.multiply(donor, gain, dtype=cv2.CV_8U)
    return cv2.blendLinear(shaded, picture, weight, 1 - weight)
