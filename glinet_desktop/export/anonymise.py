"""Blacking out what may identify a patient: all outside the field, and text inside it."""

from collections.abc import Sequence

import cv2
import numpy as np

from glinet.field import find_outline, find_panels
from glinet.stills import Picture

SAMPLES = 12


class Anonymiser:
    """`samples` from across a video show text that one frame of it hides, against a reflection for instance."""

    def __init__(self, samples: Sequence[Picture] = ()) -> None:
        from glinet.lettering.detector import TextDetector  # it imports torch

        self._outline, self._find_text = find_outline(*samples) if samples else None, TextDetector()
        # Burned-in text stays put while the mucosa moves, so the darkest value of each pixel shows it alone.
        self._steady_text = self._find_text(np.min(samples, axis=0)) if len(samples) > 1 else 0

    def __call__(self, picture: Picture) -> Picture:
        outline = find_outline(picture) if self._outline is None else self._outline
        field = cv2.resize(outline, picture.shape[1::-1]) == 255
        hidden = find_panels(picture) | self._find_text(picture) | self._steady_text
        return cv2.copyTo(picture, (field & (hidden == 0)).view(np.uint8), np.zeros_like(picture))
