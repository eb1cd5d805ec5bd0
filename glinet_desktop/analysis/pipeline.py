"""The one pipeline: the frames of any source, through the model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import cv2

from glinet.errors import FileError
from glinet.field import Field, find_field
from glinet.prediction import Prediction
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.analysis.scores import NO_SCORES, Scores
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.source import Frame, Source

if TYPE_CHECKING:  # torch is slow to import, and the caller has done so
    from glinet.predictor import Cutout, Predictor

_FIELD_SAMPLES = 12
_FROZEN = 4  # of 255: a picture in which no pixel of the cutout differs by more is the same picture


class Analysis:
    """One source's way through the model, after any frames that an earlier run has scored.

    Iterating yields the results in frame order, a batch at a time; an empty batch means "still
    waiting", so that the caller can always stop. `coverage` says how far it has come.
    """

    def __init__(
        self,
        file: SourceFile,
        predictor: "Predictor",
        earlier: Scores = NO_SCORES,
        *,
        every_frame: bool = False,
    ) -> None:
        self._file, self._predictor, self._every_frame = file, predictor, every_frame
        self._start, self._scored = earlier.end, len(earlier)
        self._latest: tuple[Cutout, Prediction] | None = None
        self.coverage = Coverage("waiting")
        self.field: Field | None = None
        """A video's steady field, once it is known."""

    def __iter__(self) -> Iterator[list[FrameResult]]:
        try:
            with self._file.open() as source:
                times = source.times
                while not times.complete.wait(0.05):
                    yield []
                self.coverage = Coverage.of(source.path, source.width, source.height, times)
                yield from self._batches(source)
        except FileError as error:
            self.coverage = self.coverage._replace(status="failed", message=error.brief)
            return
        missing = len(times) - self._scored
        if damage := times.damage or (missing and f"{missing} of its {len(times)} frames cannot be decoded"):
            self.coverage = self.coverage._replace(status="incomplete", message=FileError(source.path, damage).brief)
        else:
            self.coverage = self.coverage._replace(status="ok")

    def _batches(self, source: Source) -> Iterator[list[FrameResult]]:
        self.field = steady_field(source)
        batch: list[tuple[int, float, Cutout]] = []
        for frame in source.frames(self._start):
            with suppress(FileError):
                batch.append((frame.index, frame.time, cut_frame(frame, self.field, self._predictor)))
            if len(batch) == self._predictor.batch_size:
                yield self._results(batch)
                batch = []
        if batch:
            yield self._results(batch)

    def _results(self, batch: list[tuple[int, float, "Cutout"]]) -> list[FrameResult]:
        """While the picture is frozen, its first frame's prediction stands for the rest."""
        scored, predictions = ([self._latest[0]], [self._latest[1]]) if self._latest else ([], [])
        places = []
        for _, _, cutout in batch:
            if self._every_frame or not scored or not _is_frozen(cutout, scored[-1]):
                scored.append(cutout)
            places.append(len(scored) - 1)
        if fresh := scored[len(predictions) :]:
            predictions += self._predictor.predict(fresh)
        self._latest = scored[-1], predictions[-1]
        self._scored += len(batch)
        return [
            FrameResult(FrameScore(number, time, predictions[place].judgement), predictions[place].attention)
            for (number, time, _), place in zip(batch, places, strict=True)
        ]


def steady_field(source: Source) -> Field | None:
    """A video's field, from frames across all of it: in any one, dark lumen may hide the edge."""
    pictures = source.samples(_FIELD_SAMPLES)
    return find_field(*pictures) if pictures else None


def cut_frame(frame: Frame, steady: Field | None, predictor: "Predictor") -> "Cutout":
    """Use the steady field, unless this frame shows something outside it: processors change their layout."""
    own = find_field(frame.picture)
    return predictor.cut(frame.picture, steady if steady and steady.holds(own) else own)


def _is_frozen(cutout: "Cutout", earlier: "Cutout") -> bool:
    return cutout.field == earlier.field and cv2.norm(cutout.square, earlier.square, cv2.NORM_INF) <= _FROZEN
