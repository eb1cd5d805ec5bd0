"""What the model says of one picture. Plain data: reading it needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from glinet.field import Field


class View(StrEnum):
    USABLE = "usable"
    POOR = "poor"
    NOT_ENDOSCOPY = "not-endoscopy"


class Judgement(NamedTuple):
    scores: Mapping[str, float]
    """Calibrated, by class; they add up to 1."""
    lesion: str
    """The lesion class with the highest score."""
    suspicion: float
    """The lesion classes' scores together."""
    view: View
    sharpness: float = 0.0
    """The contrast of fine structure; it only ranks the frames of one recording."""
    colour: int = 0
    """The mucosa's mean colour, as 0xRRGGBB."""
    screened: bool = False
    """Whether this is only the screening network's word, which flags nothing."""

    def is_flagged(self, threshold: float) -> bool:
        return self.suspicion >= threshold and not self.screened

    def label(self, threshold: float) -> str:
        """The class with the highest score; for a flagged picture always a lesion."""
        return self.lesion if self.is_flagged(threshold) else max(self.scores, key=self.scores.__getitem__)


@dataclass(frozen=True)
class Attention:
    """The region detector's map A, and where it lies on the picture."""

    values: NDArray[np.uint8]
    """A × 255 on a square that spans the field."""
    field: Field
    peak: tuple[int, int]
    """The maximum, as x and y in pixels of the picture."""

    def on_picture(self, shape: tuple[int, ...]) -> NDArray[np.uint8]:
        return self.field.place(self.values, shape)


class Prediction(NamedTuple):
    judgement: Judgement
    attention: Attention
