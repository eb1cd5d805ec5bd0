"""A source's scores as columns, so that an hour of video is regrouped or drawn in milliseconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from glinet_desktop.analysis.results import FrameScore

Row = tuple[int, float, str, float, str, float, int]
_TYPES = int, float, object, float, object, float, int


@dataclass(frozen=True, eq=False)
class Scores:
    """In frame order. The columns are those of `FrameScore` and its judgement, without the class scores."""

    number: np.ndarray
    time: np.ndarray
    lesion: np.ndarray
    suspicion: np.ndarray
    view: np.ndarray
    sharpness: np.ndarray
    colour: np.ndarray

    @classmethod
    def of(cls, scores: Iterable[FrameScore]) -> "Scores":
        return cls.from_rows([as_row(score) for score in scores])

    @classmethod
    def from_rows(cls, rows: Sequence[Row]) -> "Scores":
        return cls(*(np.array([row[place] for row in rows], kind) for place, kind in enumerate(_TYPES)))

    @property
    def end(self) -> int:
        """The frame after the last one scored."""
        return int(self.number[-1]) + 1 if self else 0

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, which: np.ndarray | slice) -> "Scores":
        return Scores(*(column[which] for column in vars(self).values()))

    def __add__(self, later: "Scores") -> "Scores":
        return Scores(*map(np.concatenate, zip(vars(self).values(), vars(later).values(), strict=True)))


NO_SCORES = Scores.of([])


def as_row(score: FrameScore) -> Row:
    _, lesion, suspicion, view, sharpness, colour = score.judgement
    return score.number, score.time, lesion, suspicion, view.value, sharpness, colour
