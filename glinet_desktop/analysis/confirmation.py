"""The full network's word on the screening network's candidates."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2

from glinet.modelfile import ModelCard
from glinet.prediction import Judgement, View
from glinet_desktop.analysis.events import GAP, SUSTAINED
from glinet_desktop.analysis.results import FrameResult, FrameScore
from glinet_desktop.analysis.sampling import Patient, Shot, Supply
from glinet_desktop.analysis.scorer import Scorer
from glinet_desktop.analysis.scores import Scores

if TYPE_CHECKING:
    from glinet.predictor import Predictor

TOGETHER = 2
"""Frames that the full network takes at once. The frame on screen may have to wait for them."""
_SUDDEN = 25  # of 255: the mean difference between two samples, from which they show different scenes


class Candidates:
    """Takes one source's samples in order, and says which of them the full network must see."""

    def __init__(self) -> None:
        self._before: Shot | None = None
        self.is_outside = False
        """Whether the last batch ended with a sample that was judged not to be endoscopy."""

    def admit(self, shot: Shot, screened: Judgement, threshold: float) -> bool:
        """What stays in view has several chances. What comes suddenly may have only this one, so half will do.

        The full network also says where a stretch that is not endoscopy begins.
        """
        before, self._before = self._before, shot
        is_sudden = not before or cv2.absdiff(shot.cutout.square, before.cutout.square).mean() > _SUDDEN
        is_leaving = screened.view is View.NOT_ENDOSCOPY and not self.is_outside
        return is_leaving or screened.suspicion >= (threshold / 2 if is_sudden else threshold)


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

    def __init__(self, predictor: "Predictor", supply: Supply, frame_seconds: float) -> None:
        self._score, self._threshold = Scorer(predictor), predictor.card.threshold
        self._supply, self._frame_seconds = supply, frame_seconds
        self.recent: dict[int, FrameScore] = {}
        self._event: FrameScore | None = None  # the latest flag of a sustained event
        self._is_clear = False  # whether that event has been sustained in a usable view

    def __call__(self, shots: Sequence[Shot]) -> Patient[list[FrameResult]]:
        if shots:
            self.recent = {number: score for number, score in self.recent.items() if shots[0].time - score.time < GAP}
        results: list[FrameResult] = []
        for start in range(0, len(shots), TOGETHER):
            yield []
            results += self._score(shots[start : start + TOGETHER])
        self.recent |= {result.score.number: result.score for result in results}
        for flag in [result.score for result in results if result.score.judgement.is_flagged(self._threshold)]:
            event, is_usable = self._event, flag.judgement.view is View.USABLE
            if event and self._is_alike(event, flag) and flag.time - event.time < GAP and self._is_clear >= is_usable:
                self._event = flag
            else:
                results += yield from self._follow(flag)
        return results

    def _follow(self, flag: FrameScore) -> Patient[list[FrameResult]]:
        def continues(number: int) -> Patient[bool]:
            if (
                number in frames
                and number not in self.recent
                and (shot := self._supply.cutter.if_sound(frames[number]))
            ):
                yield []
                results.extend(self._score([shot]))
                self.recent[number] = results[-1].score
            return number in self.recent and self._is_alike(self.recent[number], flag)

        length = math.ceil(SUSTAINED / max(self._frame_seconds, 1e-3))
        frames = yield from self._supply.frames(range(flag.number - length, flag.number + length + 1))
        results, run = list[FrameResult](), [flag]
        for step in (1, -1):
            if (yield from continues(flag.number + length // 2 * step)):  # a sustained run reaches so far on one side
                for way in (step, -step):
                    number = flag.number + way
                    while not self._is_sustained(run) and (yield from continues(number)):
                        run.append(self.recent[number])
                        number += way
                break
        if self._is_sustained(run):
            self._event, self._is_clear = flag, any(score.judgement.view is View.USABLE for score in run)
        return results

    def _is_alike(self, score: FrameScore, flag: FrameScore) -> bool:
        return score.judgement.is_flagged(self._threshold) and score.judgement.lesion == flag.judgement.lesion

    def _is_sustained(self, run: list[FrameScore]) -> bool:
        times = [score.time for score in run]
        return max(times) - min(times) + self._frame_seconds >= SUSTAINED
