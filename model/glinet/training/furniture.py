"""What processors draw around and over the mucosa. Added at random, it tells nothing of the class."""

import string

import cv2
import numpy as np
from numpy.random import Generator

from glinet.stills import Picture
from glinet.training.truth import Mask

GUIDE_GREEN = (22, 165, 135)
BLACK = (0, 0, 0)


def add_border(picture: Picture, rng: Generator) -> Mask:
    """Black out all but an octagon or a circle. Like the others, it draws in place and returns what it hid."""
    side = len(picture)
    hidden = np.full((side, side), 255, np.uint8)
    if rng.random() < 0.5:
        cv2.circle(hidden, (side // 2, side // 2), int(side * rng.uniform(0.5, 0.64)), 0, -1)
    else:
        near = int(side * rng.uniform(0.08, 0.26))
        far = side - near
        corners = [(near, 0), (far, 0), (side, near), (side, far), (far, side), (near, side), (0, far), (0, near)]
        cv2.fillConvexPoly(hidden, np.array(corners), 0)
    picture[hidden > 0] = rng.integers(0, 20)
    return hidden


def add_inset(picture: Picture, colour: tuple[int, ...], rng: Generator) -> Mask:
    """A scope-guide panel in the lower left corner."""
    height, width = picture.shape[:2]
    top, right = int(height * rng.uniform(0.62, 0.72)), int(width * rng.uniform(0.26, 0.38))
    hidden = np.zeros((height, width), np.uint8)
    hidden[top:, :right] = 255
    picture[top:, :right] = colour
    if colour != BLACK:
        scope = rng.uniform((0, top), (right, height), (4, 2)).astype(np.int32)
        cv2.polylines(picture, [scope], False, (90, 100, 100), max(1, width // 150), cv2.LINE_AA)
    return hidden


def add_text(picture: Picture, rng: Generator) -> None:
    """Lines of letters and digits down the left side."""
    height, width = picture.shape[:2]
    colour = (235, 235, 235) if rng.random() < 0.8 else rng.integers(0, 256, 3).tolist()
    left, scale = int(width * rng.uniform(0, 0.08)), height * rng.uniform(0.0009, 0.0016)
    for row in rng.choice(16, rng.integers(2, 9), replace=False):
        text = "".join(rng.choice(list(string.ascii_uppercase + 3 * string.digits + "//::  "), rng.integers(3, 12)))
        origin = (left, int((row + 1) * height / 17))
        cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)
