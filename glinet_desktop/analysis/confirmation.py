"""The full network's word on the screening network's candidates."""

import math
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

from glinet.errors import FileError
from glinet.modelfile import ModelCard
from glinet.prediction import Judgement, View
from glinet_desktop.analysis.events import GAP, SUSTAINED
from glinet_desktop.analysis.results import FrameResult, FrameScore
from glinet_desktop.analysis.sampling import Cutter, Shot
from glinet_desktop.analysis.scorer import Scorer
from glinet_desktop.analysis.scores import Scores
from glinet_desktop.media.source import Frame

if TYPE_CHECKING:
    from glinet.predictor import Predictor

Steps = Generator[list[FrameResult], None, list[FrameResult]]
"""Yields an empty list after each frame, so that more urgent work can come between, and returns the results."""


def is_candidate(screened: Judgement, screener: ModelCard, *, was_outside: bool) -> bool:
    """The full network also says where a stretch that is not endoscopy begins."""
    return screened.suspicion >= screener.threshold or (screened.view is View.NOT_ENDOSCOPY and not was_outside)


def unconfirmed(scores: Scores, card: ModelCard, threshold: float) -> list[int]:
    """The frames that are candidates at this threshold, and that only the screening network has seen."""
    if not card.screener:
        return []
    lowest = min(card.screener.threshold * math.sqrt(min(threshold / card.threshold, 1)), threshold)
    return scores.number[scores.screened & (scores.suspicion >= lowest)].tolist()


class Confirmation:
    """Takes one source's candidates in order.

    Two flagged samples could both be flickers. So an event's first flag is followed frame by frame, until the flags
    break off or are sustained: an event counts only if it would with every frame scored.
    """

    def __init__(self, predictor: "Predictor", cutter: Cutter, frame_seconds: float) -> None:
        self._score, self._threshold = Scorer(predictor), predictor.card.threshold
        self._cutter, self._frame_seconds = cutter, frame_seconds
        self._recent: dict[int, FrameScore] = {}
        self._event: FrameScore | None = None  # the latest flag of a sustained event
        self._is_clear = False  # whether that event has been sustained in a usable view

    def __call__(self, shot: Shot, frame_at: Callable[[int], Frame | None]) -> Steps:
        self._recent = {number: score for number, score in self._recent.items() if shot.time - score.time < GAP}
        (result,) = self._score([shot])
        self._recent[shot.number] = flag = result.score
        if not flag.judgement.is_flagged(self._threshold):
            return [result]
        event, is_usable = self._event, flag.judgement.view is View.USABLE
        if event and self._is_alike(event, flag) and flag.time - event.time < GAP and self._is_clear >= is_usable:
            self._event = flag
            return [result]
        return [result, *(yield from self._follow(flag, frame_at))]

    def _follow(self, flag: FrameScore, frame_at: Callable[[int], Frame | None]) -> Steps:
        results, run = [], [flag]
        for step in (1, -1):
            number = flag.number + step
            while not self._is_sustained(run):
                if number not in self._recent and (shot := self._shot(number, frame_at)):
                    yield []
                    results += self._score([shot])
                    self._recent[number] = results[-1].score
                if number not in self._recent or not self._is_alike(self._recent[number], flag):
                    break
                run.append(self._recent[number])
                number += step
        if self._is_sustained(run):
            self._event, self._is_clear = flag, any(score.judgement.view is View.USABLE for score in run)
        return results

    def _shot(self, number: int, frame_at: Callable[[int], Frame | None]) -> Shot | None:
        try:
            return self._cutter(frame) if (frame := frame_at(number)) else None
        except FileError:
            return None

    def _is_alike(self, score: FrameScore, flag: FrameScore) -> bool:
        return score.judgement.is_flagged(self._threshold) and score.judgement.lesion == flag.judgement.lesion

    def _is_sustained(self, run: list[FrameScore]) -> bool:
        times = [score.time for score in run]
        return max(times) - min(times) + self._frame_seconds >= SUSTAINED
