"""The worklist, a long study, the slider and the report, through the real window: python benchmarks/studies.py CLIP

The scores are made up, as a noisy model might give them; no model runs. Each baseline is from the same run.
"""

import os
import shutil
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication

from glinet.field import Field
from glinet.modelfile import SHIPPED_MODEL, read_card
from glinet.prediction import Attention, Judgement, View
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.export.options import Options
from glinet_desktop.export.outputs import Targets, export
from glinet_desktop.study import decisions
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.intake import take_in
from glinet_desktop.study.library import Library
from glinet_desktop.study.pictures import from_png
from glinet_desktop.study.study import Study
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme
from media import RATE, milliseconds_until, write_loop

STUDIES, FRAMES, FINDINGS = 2000, 100_000, 10


def scored_study(library, video, frames):
    """Suspicion drifts and flickers, so that each stop of the slider gives other events."""
    (path,), _ = library.file(take_in([video]).groups)
    rng, card = np.random.default_rng(0), read_card(SHIPPED_MODEL)
    drift = np.convolve(rng.normal(size=frames), np.hanning(40), "same")
    odds = np.exp(drift / drift.std() * 1.7 + rng.normal(-3, 0.5, frames)) * card.threshold / (1 - card.threshold)
    spot = Attention(np.pad(np.full((12, 12), 255, np.uint8), 22), Field(0, 0, 1920, 1080), (960, 540))
    judgements = (Judgement({"polyp": s}, "polyp", s, View.USABLE, 1.0, 0xC07060) for s in (odds / (1 + odds)).tolist())
    results = [FrameResult(FrameScore(n, n / RATE, judgement), spot) for n, judgement in enumerate(judgements)]
    with Study(path) as study:
        study.use_model(card)
        study.record(study.sources[0], results, Coverage("ok", None, 1920, 1080, frames, (frames - 1) / RATE))
    return path


def milliseconds(work):
    start = time.perf_counter()
    work()
    return milliseconds_until(lambda: True, start)


def query(path, text):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(text).fetchall()


def tell(what, taken, baseline, name):
    print(f"{what}: {taken:.0f} ms, {taken / baseline:.1f} × {name}", flush=True)


def worklist(library, clip):
    path = scored_study(library, clip, 100)
    for number in range(STUDIES - 1):
        shutil.copy(path, path.with_stem(str(number)))
    window, start = MainWindow(model=Path("no model")), time.perf_counter()
    window.show()
    taken = milliseconds_until(lambda: len(window.worklist.table.rows) == STUDIES, start)
    bare = milliseconds(lambda: [query(path, "SELECT * FROM facts") for path in library.folder.iterdir()])
    tell(f"worklist of {STUDIES:,} studies", taken, bare, "one bare query of each file")
    return window


def long_study(window, path):
    review, start = window.review, time.perf_counter()
    review.open(path)
    taken = milliseconds_until(lambda: review.screen.prediction, start)
    milliseconds_until(review.screen.player.times.complete.is_set, start)
    review.screen.player.pause()
    tell(f"study of {FRAMES:,} frames", taken, milliseconds(lambda: query(path, "SELECT * FROM scores")), "its query")
    slider, moves = window.workspace.event_panel.sensitivity, []
    for stop in (*range(1, 7), *range(5, -3, -1), -1, 0):
        moves.append((milliseconds(lambda stop=stop: slider.setValue(stop)), len(review.items)))
    taken, counts = zip(*moves, strict=True)
    what = f"slider, {min(counts)} to {max(counts)} events, worst {max(taken):.0f} ms, median"
    tell(what, np.median(taken), milliseconds(window.repaint), "painting the window")


def report(window, pdf):
    study = window.review.study
    for item in agenda(study)[:FINDINGS]:
        window.review.apply(decisions.confirm(study, item, item.at))
    window.review.apply(Edit.joined(decisions.dismiss(study, i, i.at) for i in agenda(study) if i.is_undecided))
    window.close()
    taken = milliseconds(lambda: export(study.path, Targets(pdf=pdf), Options()))
    pictures = query(study.path, f"SELECT png FROM pictures LIMIT {FINDINGS}")
    bare = milliseconds(lambda: [from_png(png) for (png,) in pictures])
    tell(f"PDF of {FINDINGS} findings in 1080p", taken, bare, "decoding their frames")


def main(clip):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as os.environ["GLINET_HOME"]:
        home = Path(os.environ["GLINET_HOME"])
        library, paths = Library(home), []
        apply_theme(QApplication([]))
        window = worklist(library, clip)
        for frames in (FRAMES, 3000):
            write_loop(clip, video := home / f"{frames}.mp4", "mp4", frames // RATE, 1, RATE)
            paths.append(scored_study(library, video, frames))
        long_study(window, paths[0])
        window.review.open(paths[1])
        report(window, home / "report.pdf")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
