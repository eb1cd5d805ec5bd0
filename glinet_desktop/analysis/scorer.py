"""One network's results on one source."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2

from glinet.cutout import Cutout
from glinet.prediction import Prediction
from glinet_desktop.analysis.results import FrameResult, FrameScore
from glinet_desktop.analysis.sampling import Shot

if TYPE_CHECKING:  # torch is slow to import, and the caller has done so
    from glinet.predictor import Predictor

_FROZEN = 4  # of 255: a picture in which no pixel of the cutout differs by more is the same picture


class Scorer:
    """While the picture is frozen, its first frame's prediction stands for the rest."""

    def __init__(self, predictor: "Predictor", *, screens: bool = False, skips_frozen: bool = True) -> None:
        self._predictor, self._screens, self._skips_frozen = predictor, screens, skips_frozen
        self._latest: tuple[Cutout, Prediction] | None = None

    def __call__(self, shots: Sequence[Shot]) -> list[FrameResult]:
        scored, predictions = ([self._latest[0]], [self._latest[1]]) if self._latest else ([], [])
        places = []
        for shot in shots:
            if not (self._skips_frozen and scored and _is_frozen(shot.cutout, scored[-1])):
                scored.append(shot.cutout)
            places.append(len(scored) - 1)
        if fresh := scored[len(predictions) :]:
            predictions += self._predictor.predict(fresh)
            self._latest = scored[-1], predictions[-1]
        return [self._result(shot, predictions[place]) for shot, place in zip(shots, places, strict=True)]

    def _result(self, shot: Shot, prediction: Prediction) -> FrameResult:
        judgement = prediction.judgement._replace(screened=self._screens)
        return FrameResult(FrameScore(shot.number, shot.time, judgement), prediction.attention)


def _is_frozen(cutout: Cutout, earlier: Cutout) -> bool:
    return cutout.field == earlier.field and cv2.norm(cutout.square, earlier.square, cv2.NORM_INF) <= _FROZEN
