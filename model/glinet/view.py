"""Whether mucosa can be seen at all. The answer never stops a picture from being scored."""

from typing import NamedTuple

import cv2
import numpy as np

from glinet.prediction import View
from glinet.stills import Picture

_DARK = 45  # of 255, in the brightest channel
_LEAST_LIT = 0.3
_LEAST_TINTED = 0.5
_LEAST_DETAIL = 0.006


class Look(NamedTuple):
    """Of the field's middle."""

    lit: float
    """The share that is not dark."""
    tinted: float
    """The share of what is lit that is not grey."""
    detail: float
    """The contrast of fine structure."""
    colour: int
    """The mean, as 0xRRGGBB."""

    @property
    def is_reddish(self) -> bool:
        red, green, blue = self.colour.to_bytes(3)
        return red > max(green, blue)


def judge_view(look: Look, *, is_strange: bool) -> View:
    """`is_strange` says that the network has seen nothing like it, which is also true of a bad red-out."""
    is_poor = look.lit < _LEAST_LIT or look.detail < _LEAST_DETAIL
    if look.lit < 0.02 or (is_poor and look.is_reddish and look.tinted >= _LEAST_TINTED):
        return View.POOR
    if is_strange or look.tinted < _LEAST_TINTED:  # paper, ultrasound and X-rays are grey
        return View.NOT_ENDOSCOPY
    return View.POOR if is_poor else View.USABLE


def measure(square: Picture) -> Look:
    middle = cv2.resize(square, (224, 224), interpolation=cv2.INTER_AREA)[28:-28, 28:-28]
    red, green, blue = cv2.split(middle)
    brightest, darkest = cv2.max(cv2.max(red, green), blue), cv2.min(cv2.min(red, green), blue)
    lit = brightest > _DARK
    inner = cv2.erode(lit.astype(np.uint8), np.ones((7, 7))) > 0
    grey = cv2.cvtColor(middle, cv2.COLOR_RGB2GRAY).astype(np.float32)
    coarse = cv2.GaussianBlur(grey, (0, 0), 2.0)
    contrast = abs(cv2.GaussianBlur(grey, (0, 0), 0.8) - coarse) / (coarse + 30)
    return Look(
        lit=float(lit.mean()),
        tinted=float((lit & (brightest - darkest > 10)).sum() / max(lit.sum(), 1)),
        detail=float(np.quantile(contrast[inner], 0.75)) if inner.any() else 0.0,
        colour=int.from_bytes(round(channel.mean()) for channel in (red, green, blue)),
    )
