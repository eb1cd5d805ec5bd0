"""How scopes, processors and recorders differ: colour, focus, motion and compression."""

import cv2
import numpy as np
from numpy.random import Generator

from glinet.stills import Picture


def recolour(picture: Picture, rng: Generator) -> Picture:
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_RGB2HSV_FULL))
    hue += np.uint8(round(rng.normal(0, 18 if rng.random() < 0.1 else 4)) % 256)
    saturation = cv2.convertScaleAbs(saturation, alpha=rng.uniform(0.65, 1.3))
    picture = cv2.cvtColor(cv2.merge([hue, saturation, value]), cv2.COLOR_HSV2RGB_FULL)
    gains = rng.uniform(0.75, 1.2) * rng.uniform(0.9, 1.1, 3)
    curves = 255 * gains * np.linspace(0, 1, 256)[:, None] ** np.exp(rng.uniform(-0.3, 0.35))
    return cv2.LUT(picture, curves.clip(0, 255).astype(np.uint8)[None])


def degrade(picture: Picture, rng: Generator) -> Picture:
    """Turn a chosen still into something more like a frame of video."""
    if rng.random() < 0.25:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.5))
    elif rng.random() < 0.2:
        picture = cv2.addWeighted(picture, 1.8, cv2.GaussianBlur(picture, (0, 0), 1.2), -0.8, 0)
    if rng.random() < 0.15:
        picture = smear(picture, rng.uniform(2, 8), rng)
    if rng.random() < 0.12:  # scopes that take red, green and blue in turn fringe whatever moves
        step = rng.integers(-2, 3, 2)
        picture = cv2.merge([np.roll(plane, step * (1 - i), (0, 1)) for i, plane in enumerate(cv2.split(picture))])
    if rng.random() < 0.08:  # interlacing
        picture = picture.copy()
        picture[::2] = np.roll(picture[::2], rng.integers(1, 4), axis=1)
    if rng.random() < 0.15:
        noise = rng.standard_normal(picture.shape, np.float32) * np.float32(rng.uniform(1, 6))
        picture = cv2.add(picture, noise, dtype=cv2.CV_8U)
    if rng.random() < 0.3:
        jpeg = cv2.imencode(".jpg", picture[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 90))])[1]
        picture = cv2.imdecode(jpeg, cv2.IMREAD_COLOR_RGB)
    return picture


def smear(picture: Picture, pixels: float, rng: Generator) -> Picture:
    """Motion blur in a random direction."""
    reach = int(pixels / 2) + 1
    angle = rng.uniform(0, np.pi)
    x, y = round(pixels / 2 * np.cos(angle)), round(pixels / 2 * np.sin(angle))
    kernel = cv2.line(np.zeros((2 * reach + 1,) * 2, np.float32), (reach - x, reach - y), (reach + x, reach + y), 1)
    return cv2.filter2D(picture, -1, kernel / kernel.sum())
