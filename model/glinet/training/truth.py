"""A sample's picture, and where its annotators put the lesion."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from glinet.errors import FileError
from glinet.stills import Picture, read_still
from glinet.training.labels import Sample

Mask = NDArray[np.uint8]
"""Height x width; 255 on the lesion, 0 elsewhere."""


class Annotated(NamedTuple):
    picture: Picture
    mask: Mask | None
    """None where the lesion's place is not known."""


def read_sample(sample: Sample) -> Annotated:
    """Without a mask, each box stands for the ellipse inside it."""
    picture = read_still(sample.image)
    if sample.mask:
        grey = cv2.cvtColor(read_still(sample.mask), cv2.COLOR_RGB2GRAY)
        if grey.shape != picture.shape[:2]:
            raise FileError(sample.mask, f"is not the size of its picture, {sample.image.name}")
        return Annotated(picture, (grey > grey.max() // 2).astype(np.uint8) * 255)
    if not sample.boxes:
        return Annotated(picture, None)
    mask = np.zeros(picture.shape[:2], np.uint8)
    for left, top, right, bottom in sample.boxes:
        cv2.ellipse(mask, (((left + right) / 2, (top + bottom) / 2), (right - left, bottom - top), 0), 255, -1)
    return Annotated(picture, mask)
