"""The window's child process: it reads a job from standard input, and prints a line of JSON for each message."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import cast

import cv2

from glinet.errors import GlinetError
from glinet.field import find_field
from glinet.files import replacing
from glinet.stills import read_still
from glinet.training.messages import Comparison, Progress
from glinet_desktop.study.encoding import from_json, to_json
from glinet_desktop.study.pictures import png
from glinet_desktop.study.training_runs import copies_in
from glinet_desktop.training_job import Mode, TrainingJob, carry_out

RESULT = "comparison.json"


def main(mode: Mode) -> int:
    if sys.platform != "win32":
        os.nice(10)  # reviewing comes first
    job = from_json(sys.stdin.read(), TrainingJob)
    try:
        for message in carry_out(job, mode, lambda error: _say("Problem", str(error)), _say_download):
            if isinstance(message, Comparison):
                _keep_only(message, job.work)
            else:
                _say(type(message).__name__, message)
    except GlinetError as error:
        _say("Failure", str(error))
        return 1
    return 0


def _say(kind: str, body: object) -> None:
    """If the window has gone, this raises, and the run ends."""
    print(kind, to_json(body), flush=True)


def _say_download(done: int, total: int) -> None:
    _say("Progress", Progress("Downloading the backbone", done, total))


def _keep_only(comparison: Comparison, work: Path) -> None:
    """The result and small pictures of its mistakes. The studies' empty folders stay, to say whose they may be."""
    kept, mistakes = {work / RESULT, copies_in(work)}, []
    for number, mistake in enumerate(comparison.mistakes):
        picture = read_still(Path(mistake.image))
        with replacing(path := work / f"mistake-{number}.png") as scratch:
            scratch.write_bytes(
                png(cv2.resize(picture[find_field(picture).slices], (320, 270), None, 0, 0, cv2.INTER_AREA))
            )
        kept.add(path)
        mistakes.append(replace(mistake, image=str(path)))
    with replacing(work / RESULT) as scratch:
        scratch.write_text(to_json(replace(comparison, mistakes=tuple(mistakes))))
    for path in {*work.iterdir(), *copies_in(work).glob("*/*")} - kept:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    sys.exit(main(cast(Mode, sys.argv[1])))
