"""Every other feature, on a usual input and on one ten times as large: python benchmarks/features.py CLIP WORK

The usual input is 20 minutes of 1080p with every frame scored, 2 findings and 3 undecided suggestions; one such
study for tables, 200 for the worklist, and 20 stills. The scores are made up. The inputs (2 GB) are kept in WORK.
Further arguments choose the commands with those words in their names, or the `window`.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from glinet_desktop.export.options import Options
from glinet_desktop.export.outputs import Targets, export
from glinet_desktop.media.identity import Identity
from glinet_desktop.media.reader import Reader
from glinet_desktop.study import decisions, edits, signing
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.library import Library, copy_study
from glinet_desktop.study.pictures import keep_copy, missing_copies, read_frame
from glinet_desktop.study.study import Study
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme
from media import RATE, enlarged, milliseconds_until, write_loop
from studies import scored_study

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from archives import Archive  # a PACS on the loopback interface


def build(clip, folder, times):
    (folder / "stills" / "polyp").mkdir(parents=True)
    for number, frame in enumerate((enlarged(clip) * 2)[: 20 * times]):
        frame.to_image().save(folder / "stills" / "polyp" / f"{number}.jpg", comment=str(number))
    library = Library(folder)
    shutil.copy(scored_study(library, clip, 100), folder / "short.glinet")
    write_loop(clip, folder / "video.mp4", "mp4", 1200 * times, 1, 2 * RATE)
    with Study(scored_study(library, folder / "video.mp4", 1200 * times * RATE)) as study:
        study.apply(edits.change(study.details, identity=Identity("Test", "T1", procedure="Colonoscopy")))
        items = [item for item in agenda(study) if not item.is_minor]
        confirmed = [decisions.confirm(study, item, item.at) for item in items[: 2 * times]]
        study.apply(edits.Edit.joined(confirmed + [decisions.dismiss(study, i, i.at) for i in items[5 * times :]]))
        reader = Reader()
        for source, frame in missing_copies(study):
            keep_copy(study.path, source.id, frame, read_frame(study.path, source, frame, reader))
        reader.close()
    study.path.rename(folder / "study.glinet")


def command_line(folder, times, out):
    study, usual = folder / "study.glinet", folder.with_name("1") / "study.glinet"
    indices = [word for number in range(3 * times) for word in ("--index", 9000 * number + 20)]
    commands = {
        "--help": ["--help"],
        "analyze, stills": ["analyze", folder / "stills", "--maps", out / "maps"],
        "evaluate": ["evaluate", folder / "stills", "--split", "all"],
        "frames": ["frames", folder / "video.mp4", *indices, "--out", out],
        **{f"report --{kind}": ["report", study, f"--{kind}", out / kind] for kind in Targets._fields},
        "report --pdf --anonymize": ["report", study, "--pdf", out / "anonymous.pdf", "--anonymize"],
        "report --clips --anonymize": ["report", study, "--clips", out / "anonymous", "--anonymize"],
        "tables": ["tables", *[usual] * times, "--out", out / "many"],
        "pacs send": ["pacs", "send", study, "--draft"],
    }
    with Archive().serving() as archive:
        for name, arguments in commands.items():
            yield from timed_command(name, arguments)
        archive.held = [dataset for dataset in archive.stored.values() if "PixelData" in dataset]
        if archive.held:
            yield from timed_command("pacs retrieve", ["pacs", "retrieve", archive.held[0].StudyInstanceUID])


def timed_command(name, arguments):
    if any(word in name for word in sys.argv[3:] or [""]):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "glinet_desktop", *map(str, arguments)], check=True, capture_output=True)
        yield f"`{name}`", time.perf_counter() - start, None


def window(folder, times, out):
    def timed(name, start_it, is_done=lambda: True):
        ticks[:] = [start := time.perf_counter()]
        start_it()
        seconds = milliseconds_until(is_done, start) / 1000
        return name, seconds, np.diff([*ticks, time.perf_counter()]).max()

    def errand(name, work):
        done = []
        return timed(name, lambda: main._exports.run(name, work, done.append), lambda: done)

    shutil.rmtree(studies := Path(os.environ["GLINET_HOME"], "studies"), ignore_errors=True)
    studies.mkdir()
    for number in range(200 * times):
        shutil.copy(folder / "short.glinet", studies / f"{number}.glinet")
    path = Path(shutil.copy(folder / "study.glinet", out / "open.glinet"))
    main, ticks, timer = MainWindow(model=Path("no model")), [], QTimer(interval=5)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    review, screen, commands = main.review, main.review.screen, main.commands
    yield timed("List the studies", main.show, lambda: len(main.worklist.table.rows) == 200 * times)
    yield timed("Search them", lambda: main.worklist.search.setText("polyp"))
    yield timed("Open a study", lambda: review.open(path), lambda: screen.prediction)
    milliseconds_until(screen.player.times.complete.is_set, 0)
    screen.player.pause()
    yield timed("Move the slider", lambda: main.workspace.event_panel.sensitivity.setValue(1))
    undecided = next(item for item in review.items if item.is_undecided)
    yield timed("Go to an event", lambda: review.go_to(undecided), lambda: review.current)
    yield timed("Confirm it", commands["confirm"].trigger)
    yield timed("Undo", commands["undo"].trigger)
    main.workspace.event_panel.sensitivity.setValue(0)
    yield timed("Preview the report", commands["report_page"].trigger, lambda: main.report.pages)
    typed, shown = edits.fill_in(review.study.details, "Impression", "typed"), main.report.desk.accessibleDescription
    yield timed("Type, until it is in the preview", lambda: review.apply(typed), lambda: "typed" in shown())
    yield errand("Export the PDF", lambda: export(path, Targets(pdf=out / "window.pdf"), Options()))
    yield errand("Save a copy", lambda: copy_study(path, out / "copy.glinet"))
    commands["review_page"].trigger()
    yield timed("Sign", lambda: signing.sign(review.study, review.vocabulary) or review.refresh())
    main.close()
    shutil.rmtree(studies)
    main = MainWindow()
    main.show()
    main.review.screen.analyser.start()
    milliseconds_until(lambda: main.review.screen.analyser.card, 0)
    yield timed("Open stills", lambda: main.opener.open([folder / "stills"]), lambda: main.review.screen.decoded)
    analyser = main.review.screen.analyser
    yield timed("Analyse them", lambda: None, lambda: analyser.progress == 1 and analyser.state is State.FINISHED)
    main.close()


def main(clip, work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    apply_theme(QApplication([]))
    rows = {}
    for times in (1, 10):
        if not (folder := work / str(times)).exists():
            build(clip, folder, times)
        with tempfile.TemporaryDirectory() as os.environ["GLINET_HOME"]:
            for part in (command_line, window) if "window" in (sys.argv[3:] or ["window"]) else (command_line,):
                for name, seconds, stall in part(folder, times, Path(os.environ["GLINET_HOME"])):
                    rows.setdefault(name, []).append((seconds, stall))
    print("| Feature | Usual | Ten times | Ratio | Longest stall |\n|---|---|---|---|---|")
    for name, ((usual, stall), (large, large_stall)) in rows.items():
        stalls = f"{1000 * stall:.0f} ms; {1000 * large_stall:.0f} ms" if stall else ""
        print(f"| {name} | {usual:.2f} s | {large:.2f} s | {large / usual:.1f}× | {stalls} |")


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:3]))
