"""Training pictures for the text detector: random lines of text over patches of real mucosa."""

import string
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from glinet.stills import Picture
from glinet.training import optics
from glinet.training.truth import Annotated

HEIGHT, WIDTH = 80, 128
_ALPHABETS = (
    string.digits * 3 + "/:.-",
    string.ascii_uppercase + ":. ",
    string.ascii_lowercase * 2 + string.ascii_uppercase + string.digits + ":.,  ",
    string.digits + string.ascii_uppercase + ":/ ",
    "АБВГДЕЖЗИКЛМНОПРСТУФЦЧШЯабвгдежзиклмнопрстуя ",
    "患者姓名性别年龄检查日期山田太郎김이박■■■/",
)


def lettered(background: Picture, fonts: Sequence[Path], rng: Generator) -> Annotated:
    """A patch of the background with up to three lines of text, and the mask of those lines."""
    image = Image.fromarray(_patch(background, rng))
    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    pen, top = ImageDraw.Draw(image), int(rng.integers(-8, 50))
    pen.fontmode = "1" if rng.random() < 0.4 else "L"  # processors often draw without smoothing
    font = _font(fonts[int(rng.integers(len(fonts)))], int(np.exp(rng.uniform(np.log(10), np.log(35)))))
    colour = (
        (int(rng.integers(190, 256)),) * 3 if rng.random() < 0.7 else tuple(rng.choice([0, 30, 160, 255], 3).tolist())
    )
    for _ in range(rng.choice(4, p=[0.35, 0.3, 0.2, 0.15])):
        alphabet = _ALPHABETS[rng.choice(len(_ALPHABETS), p=[0.3, 0.2, 0.28, 0.12, 0.04, 0.06])]
        text = "".join(rng.choice(list(alphabet), rng.integers(2, 11))).strip() or "0"
        origin = int(rng.integers(-20, WIDTH - 25)), top
        pen.text(origin, text, colour, font, stroke_width=int(rng.random() < 0.1), stroke_fill="black")
        left, upper, right, lower = map(int, pen.textbbox(origin, text, font))
        cv2.rectangle(mask, (left, upper), (right, lower), 255, -1)
        top += int(font.size * rng.uniform(1, 1.8))
    return Annotated(_recorded(np.asarray(image), font.size, rng), mask)


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)


def _patch(background: Picture, rng: Generator) -> Picture:
    height, width = background.shape[:2]
    zoom = np.exp(rng.uniform(np.log(0.45), np.log(2.2)))
    centre = rng.uniform(0.1, 0.9, 2) * (width, height)
    view = cv2.getRotationMatrix2D(centre.tolist(), 90 * int(rng.integers(4)), zoom)
    view[:, 2] += np.array([WIDTH, HEIGHT]) / 2 - centre
    patch = optics.recolour(cv2.warpAffine(background, view, (WIDTH, HEIGHT)), rng)
    if rng.random() < 0.2:  # white text is hardest to see on overexposed mucosa
        patch = cv2.convertScaleAbs(patch, alpha=rng.uniform(1.1, 1.8))
    if rng.random() < 0.1:  # a panel, or a label's own background
        corners = (rng.uniform(-1, 2, (2, 2)) * (WIDTH, HEIGHT)).astype(int).tolist()
        cv2.rectangle(patch, *corners, rng.choice([0, 0, 128, 255], 3).tolist(), -1)
    return patch


def _recorded(picture: Picture, font_size: float, rng: Generator) -> Picture:
    """As it looks after a recorder has shrunk and compressed it."""
    shrink = rng.uniform(min(max(8 / font_size, 0.35), 1), 1) if rng.random() < 0.7 else 1
    small = cv2.resize(picture, None, fx=shrink * rng.uniform(0.85, 1), fy=shrink, interpolation=cv2.INTER_AREA)
    jpeg = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 98))])[1]
    return cv2.resize(cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
