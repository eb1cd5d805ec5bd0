"""A synthetic colonoscopy: a lit, folded tube with a bump, drawn by arithmetic alone."""

from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from glinet.files import replacing
from glinet.stills import Picture

WIDTH, HEIGHT, RATE, FRAMES = 720, 540, 25, 175
_SIDE = 520  # of the field
_FOCAL = 0.36 * _SIDE
_ANGLES, _STEPS = 720, 300  # samples around and along the tube
_BUMP_ANGLE, _BUMP_DEPTH, _BUMP_SIZE = 0.55, 3.7, 0.27


def write_demo(path: Path) -> None:
    with replacing(path) as scratch, av.open(str(scratch), "w", format="mp4") as container:
        stream = container.add_stream("libx264", RATE, {"crf": "17", "preset": "veryfast", "g": "25"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = WIDTH, HEIGHT
        for picture in demo_pictures():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def demo_pictures(start: int = 0) -> Iterator[Picture]:
    mucosa = _mucosa()
    y, x = np.indices((_SIDE, _SIDE), np.float32) - _SIDE / 2
    octagon = (abs(x) + abs(y) < 0.8 * _SIDE)[..., None]
    for number in range(start, FRAMES):
        progress = number / (FRAMES - 1)
        travelled = 4.6 - 2.6 * progress + 0.32 * np.sin(2 * np.pi * progress)  # withdrawing; slowest at the bump
        gaze = np.float32(90 * np.sin(np.pi * progress) ** 2)
        around = _unrolled_view(mucosa, travelled)
        angle = np.arctan2(y + 0.6 * gaze, x + gaze) % (2 * np.pi) * (_ANGLES / 2 / np.pi)
        view = cv2.remap(around, np.hypot(x + gaze, y + 0.6 * gaze), angle, cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
        picture = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        picture[10 : 10 + _SIDE, -_SIDE - 16 : -16] = cv2.GaussianBlur(view, (0, 0), 0.7) * octagon
        for row, text in enumerate(("SYNTHETIC", "DEMO", "Not a patient")):
            cv2.putText(picture, text, (16, 44 + 30 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (225,) * 3, 1, cv2.LINE_AA)
        yield picture


def _unrolled_view(mucosa: np.ndarray, travelled: float) -> Picture:
    """What a camera on the axis sees, by angle (rows) and by pixels from the vanishing point (columns)."""
    angle = np.linspace(0, 2 * np.pi, _ANGLES, endpoint=False, dtype=np.float32)[:, None]
    ahead = np.geomspace(0.25, 9, _STEPS, dtype=np.float32)[None]
    along = ahead + np.float32(travelled)
    folds = np.maximum(np.cos(2 * np.pi * along / 1.45 + 0.5 * np.sin(angle + 0.9 * along)), 0) ** 8
    radius = 1 + 0.07 * np.cos(3 * angle + 0.8 * along) - folds * (0.13 + 0.07 * np.cos(3 * angle + 1.7 * along))
    distance = ((angle - _BUMP_ANGLE) ** 2 + (along - _BUMP_DEPTH) ** 2) / _BUMP_SIZE**2
    bump = cv2.blur(np.sqrt(np.maximum(1 - distance, 0)), (3, 3))
    radius -= 1.15 * _BUMP_SIZE * bump

    slope, twist = np.gradient(radius, ahead[0], axis=1), np.gradient(radius, axis=0) * (_ANGLES / 2 / np.pi) / radius
    reach = np.hypot(radius, ahead)
    facing = ((radius - slope * ahead) / reach / np.sqrt(1 + slope**2 + twist**2)).clip(0, 1)
    rows, columns = np.broadcast_arrays(angle * (len(mucosa) / 2 / np.pi), along * 170)
    surface = cv2.remap(mucosa, columns.copy(), rows.copy(), cv2.INTER_LINEAR, None, cv2.BORDER_WRAP)
    colour = surface[..., :3] + np.minimum(3 * bump, 1)[..., None] * np.array([0.02, -0.08, -0.04], np.float32)
    light = (0.4 + 0.6 * facing) * 2.1 / (1 + 0.42 * reach**2)
    glint = ((facing + 0.03 * surface[..., 3] - 1.012) * 40).clip(0, 1)
    lit = colour * light[..., None] ** np.array([0.62, 0.8, 0.88], np.float32) + glint[..., None]

    # Along each row the wall closes in on the vanishing point; a fold hides what lies behind it.
    nearest = np.minimum.accumulate(_FOCAL * radius / ahead, axis=1)
    pixels, steps = -np.arange(_SIDE), np.arange(_STEPS)
    seen = np.array([np.interp(pixels, -row, steps) for row in nearest], np.float32)
    rows = np.repeat(np.arange(_ANGLES, dtype=np.float32)[:, None], _SIDE, axis=1)
    return cv2.convertScaleAbs(cv2.remap(lit.astype(np.float32), seen, rows, cv2.INTER_LINEAR), alpha=235)


def _mucosa() -> np.ndarray:
    """A tile of pink with fine vessels (RGB), and of the wetness that breaks up reflections (fourth channel)."""
    rng = np.random.default_rng(1)
    frequency = np.hypot(np.fft.fftfreq(1024)[:, None], np.fft.rfftfreq(1024))

    def noise(size: float) -> np.ndarray:
        spectrum = np.fft.rfft2(rng.standard_normal((1024, 1024))) * np.exp(-((frequency * size) ** 2))
        pattern = np.fft.irfft2(spectrum)
        return pattern / pattern.std()

    vessels = sum(
        np.exp(-(((noise(size) + 0.12 * noise(14)) / width) ** 2)) * (noise(90) + 0.3).clip(0, 1)
        for size, width in ((110, 0.05), (45, 0.08))
    )
    redness = 0.022 * noise(120) + 0.008 * noise(6) + 0.1 * vessels
    return np.dstack([0.93 - 0.4 * redness, 0.58 - redness, 0.46 - 0.7 * redness, noise(9)]).astype(np.float32)
