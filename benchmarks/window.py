"""The window during analysis. `analysis.py` starts this with a video, and the time at which it did so."""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme
from media import milliseconds_until

_PLAYED = 20_000  # ms


def stops(screen, count=12):
    """From the pause until the full network's word on that frame is painted, where analysis has not stored one."""
    times = []
    while len(times) < count:
        screen.player.play()
        start = time.perf_counter()
        milliseconds_until(lambda start=start: time.perf_counter() - start > 0.5, start)
        start = time.perf_counter()
        screen.player.pause()
        if not (screen.prediction and not screen.prediction.judgement.screened):
            times.append(
                milliseconds_until(lambda: screen.prediction and not screen.prediction.judgement.screened, start)
            )
    return f"median {median(times):.0f} ms, worst {max(times):.0f} ms"


def measure(path, started):
    main, ticks, shown = MainWindow(), [], []
    main.resize(1366, 768)
    main.show()
    screen, start = main.review.screen, time.perf_counter() - (time.time() - started)
    analyser, timer = screen.analyser, QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    main.commands["heat_map"].setChecked(True)  # so that every frame has an overlay
    main.opener.open([path])
    print(
        f"Window, {path.name}: first picture {milliseconds_until(lambda: screen.decoded, start) / 1000:.1f} s", end=""
    )
    print(f", model loaded {milliseconds_until(lambda: analyser.card, start) / 1000:.1f} s", end="")
    ticks.clear()
    print(f", first overlay {milliseconds_until(lambda: screen.prediction, start) / 1000:.1f} s")
    screen.player.shown.connect(lambda: shown.append(True))
    began = time.perf_counter()
    played = milliseconds_until(lambda: time.perf_counter() - began > _PLAYED / 1000, began)
    print(f"  playback during analysis: {1000 * len(shown) / played:.1f} frames a second")
    print(f"  overlay after a stop, during analysis: {stops(screen)}; {analyser.progress:.0%} analysed by then")
    print(f"  analysed after {milliseconds_until(lambda: analyser.state is State.FINISHED, start) / 1000:.0f} s")
    print(f"  longest stall: {1000 * np.diff(ticks).max():.0f} ms")
    print(
        f"  fainter candidates checked after {milliseconds_until(lambda: not analyser.has_later, start) / 1000:.0f} s"
    )
    print(f"  overlay after a stop, afterwards: {stops(screen)}")
    main.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as os.environ["GLINET_HOME"]:
        apply_theme(QApplication([]))
        measure(Path(sys.argv[1]), float(sys.argv[2]))
