"""Blacking out what may identify a patient: all outside the field, and text inside it."""

from collections.abc import Sequence

import cv2
import numpy as np

from glinet.field import find_outline, find_panels
from glinet.lettering.detector import TextDetector
from glinet.stills import Picture


class Anonymiser:
    """For one source. Its `samples` show text that a single frame hides, against a reflection for instance."""

    def __init__(self, samples: Sequence[Picture]) -> None:
        self._samples, self._find_text = samples, TextDetector()
        # Burned-in text stays put while the mucosa moves, so the darkest value of each pixel shows it alone.
        self._steady_text = self._find_text(np.min(samples, axis=0)) if len(samples) > 1 else None

    def __call__(self, picture: Picture) -> Picture:
        height, width = picture.shape[:2]
        outline = find_outline(*self._samples or [picture])
        kept = (
            (cv2.resize(outline, (width, height)) == 255)
            & (find_panels(picture) == 0)
            & (self._find_text(picture) == 0)
        )
        if self._steady_text is not None:
            kept &= self._steady_text == 0
        return picture * kept[..., None]
