"""A source's scores as columns, so that an hour of video is regrouped or drawn in milliseconds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from glinet_desktop.analysis.results import FrameScore

INTERVAL = 0.3
"""Scored frames are less than these seconds apart, and each stands for those up to the next."""

Row = tuple[int, float, str, float, str, float, int, bool]
_TYPES = int, float, object, float, object, float, int, bool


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
    screened: np.ndarray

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

    @property
    def covered(self) -> int:
        """How many frames were scored, or lie between two near ones that were."""
        return len(self) + int((np.diff(self.number) - 1)[np.diff(self.time) < INTERVAL].sum())

    def flags(self, threshold: float) -> np.ndarray:
        return (self.suspicion >= threshold) & ~self.screened

    def places(self, frames: np.ndarray) -> np.ndarray:
        """For each frame, the place of the score that stands for it, or -1."""
        if not self:
            return np.full(len(frames), -1)
        places = np.searchsorted(self.number, frames, "right") - 1
        following = np.minimum(places + 1, len(self) - 1)
        is_between = (following > places) & (self.time[following] - self.time[places] < INTERVAL)
        return np.where(is_between | (self.number[places] == frames), places, -1)

    def place(self, frame: int) -> int | None:
        place = int(self.places(np.array([frame]))[0])
        return None if place < 0 else place

    def is_improved_by(self, score: FrameScore) -> bool:
        """The full network's word is final."""
        place = self.place(score.number)
        is_new = place is None or self.number[place] != score.number
        return is_new or bool(self.screened[place] and not score.judgement.screened)

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, which: np.ndarray | slice) -> "Scores":
        return Scores(*(column[which] for column in vars(self).values()))

    def __or__(self, newer: "Scores") -> "Scores":
        """Where both have a frame, the newer score counts; so it does where `newer` has one twice."""
        both = Scores(*map(np.concatenate, zip(vars(self).values(), vars(newer).values(), strict=True)))
        if (np.diff(both.number) > 0).all():
            return both
        return both[len(both) - 1 - np.unique(both.number[::-1], return_index=True)[1]]


NO_SCORES = Scores.of([])


def as_row(score: FrameScore) -> Row:
    _, lesion, suspicion, view, sharpness, colour, screened = score.judgement
    return score.number, score.time, lesion, suspicion, view.value, sharpness, colour, screened
