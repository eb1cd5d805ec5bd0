"""Studies with made-up scores, for what does not depend on the model."""

import numpy as np

from glinet.field import Field
from glinet.modelfile import SHIPPED_MODEL, read_card
from glinet.prediction import Attention, Judgement, View
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.media.discovery import examine
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import decisions, edits
from glinet_desktop.study.membership import add_files
from glinet_desktop.study.records import Moment
from glinet_desktop.study.store import create_study
from glinet_desktop.study.study import Study
from recordings import numbered_video

CARD = read_card(SHIPPED_MODEL)
JANE = Identity("Doe, Jane", "A77", "1961-03-27", "F", "2024-02-01", "Colonoscopy")
_SPOT = np.pad(np.full((4, 4), 255, np.uint8), 6)


def new_study(folder, frames=2, name="a"):
    """On a video of numbered frames."""
    return study_of(folder / f"{name}.glinet", numbered_video(folder / f"{name}.mp4", frames))


def study_of(path, *sources):
    create_study(path)
    study = Study(path, "Dr Test")
    assert add_files(study, list(map(examine, sources))) == []
    return study


def score(study, frames, flagged=(), *, faint=(), poor=(), outside=(), screened=False, count=400, place=0):
    """`faint` frames are just under the threshold."""

    def result(number):
        suspicion = 0.999 if number in flagged else CARD.threshold - 0.01 if number in faint else 0.0
        view = View.POOR if number in poor else View.NOT_ENDOSCOPY if number in outside else View.USABLE
        judgement = Judgement({"polyp": suspicion}, "polyp", suspicion, view, 1.0, 0xC07060, screened)
        return FrameResult(FrameScore(number, number / 25, judgement), Attention(_SPOT, Field(0, 0, 160, 96), (80, 48)))

    study.use_model(CARD)
    coverage = Coverage("ok" if frames[-1] == count - 1 else "waiting", None, 160, 96, count, (count - 1) / 25)
    study.record(study.sources[place], list(map(result, frames)), coverage)
    study.save_progress()


def at(study, frame, place=0):
    return Moment(study.sources[place].id, frame, frame / 25)


def flag(study, frame, term="", note="", values=None, place=0):
    study.apply(edit := decisions.flag(at(study, frame, place), term))
    study.apply(edits.change(edit.after[0], note=note, values=values or {}))
    return study.records[edit.after[0].id]


def describe(study, identity=JANE, **more):
    study.apply(edits.change(study.details, identity=identity, **more))
