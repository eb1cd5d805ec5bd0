"""Analysis through the command line and the window: python benchmarks/analysis.py VIDEO

The baseline is what a user would write: OpenCV's reader, a resize, and Swin-T in eager PyTorch, frame by frame.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme
from media import milliseconds_until

_BASELINE_FRAMES = 60


def baseline(path):
    """Frames a second, without start-up."""
    import cv2
    import timm
    import torch

    from glinet.architecture import Architecture

    network, video = timm.create_model(Architecture.backbone).eval(), cv2.VideoCapture(str(path))
    start = time.perf_counter()
    with torch.inference_mode():
        for _ in range(_BASELINE_FRAMES):
            network(torch.from_numpy(cv2.resize(video.read()[1], (224, 224))).permute(2, 0, 1)[None] / 255)
    return _BASELINE_FRAMES / (time.perf_counter() - start)


def command_line(path):
    start = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("glinet"), "analyze", path], check=True, capture_output=True)
    return time.perf_counter() - start


def window(path):
    """Play in a loop until the analysis ends; return the number of frames and the seconds that it took."""
    main, ticks, shown = MainWindow(), [], []
    main.show()
    screen, start = main.review.screen, time.perf_counter()
    screen.player.ended.connect(screen.player.play)
    main.opener.open([path])
    picture = milliseconds_until(lambda: screen.decoded, start)
    result = milliseconds_until(lambda: screen.source.scores, start)
    timer = QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    screen.player.shown.connect(lambda: shown.append(True))
    whole = milliseconds_until(lambda: screen.analyser.state is State.FINISHED, start)
    frames = screen.source.coverage.frame_count
    print(f"  window: first picture {picture:.0f} ms, first result {result / 1000:.1f} s")
    print(f"  playback meanwhile: {len(shown) / (whole - result) * 1000:.1f} frames a second", end="")
    print(f", longest stall {1000 * np.diff(ticks).max():.0f} ms")
    main.close()
    return frames, whole / 1000


def measure(path):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as os.environ["GLINET_HOME"]:
        apply_theme(QApplication([]))
        print(path.name)
        frames, in_window = window(path)
    rate = baseline(path)
    print(f"  {frames} frames; baseline {rate:.1f} frames a second")
    for name, seconds in (("window", in_window), ("command line", command_line(path))):
        print(f"  {name}, with start-up: {frames / seconds:.1f} a second, {frames / seconds / rate:.1f} × the baseline")


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
