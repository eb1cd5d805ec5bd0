"""The one pipeline: the frames of any source, through the model."""

from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from glinet.errors import FileError
from glinet.prediction import View
from glinet_desktop.analysis.confirmation import Confirmation, is_candidate
from glinet_desktop.analysis.results import Coverage, FrameResult
from glinet_desktop.analysis.sampling import Cutter, batches
from glinet_desktop.analysis.scorer import Scorer
from glinet_desktop.analysis.scores import INTERVAL, NO_SCORES, Scores
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.source import Frame, Source

if TYPE_CHECKING:  # torch is slow to import, and the caller has done so
    from glinet.predictor import Predictor

Results = Generator[list[FrameResult], None, None]
"""An empty list means "still at work", so that the caller can always stop. A later result for a frame is the better."""

_SCREENED_TOGETHER = 8
_DECODERS = {"cuda": "cuda", "mps": "videotoolbox"}


class Analysis:
    """One source's way through the model, after any frames that an earlier run has covered.

    On a CPU, the screening network samples a video and the full network confirms its candidates. Otherwise the full
    network scores every frame. `coverage` says how far it has come.
    """

    def __init__(
        self, file: SourceFile, predictor: "Predictor", earlier: Scores = NO_SCORES, *, every_frame: bool = False
    ) -> None:
        self._file, self._predictor, self._every_frame = file, predictor, every_frame
        self._start, self.covered = earlier.end, earlier.covered
        self.coverage = Coverage("waiting")
        self.cutter = Cutter(predictor.card.architecture.size)

    def __iter__(self) -> Results:
        try:
            with self._file.open() as source:
                yield from self._prepare(source)
                yield from self._analyse(source)
        except FileError as error:
            self.coverage = self.coverage._replace(status="failed", message=error.brief)
            return
        missing = len(source.times) - self.covered
        if damage := source.times.damage or (
            missing and f"{missing} of its {len(source.times)} frames cannot be decoded"
        ):
            self.coverage = self.coverage._replace(status="incomplete", message=FileError(source.path, damage).brief)
        else:
            self.coverage = self.coverage._replace(status="ok")

    def second_look(self, candidates: Sequence[int]) -> Results:
        """In place of iterating: confirm these frames of a source that has been screened."""
        with suppress(FileError), self._file.open() as source:
            yield from self._prepare(source)
            confirm = Confirmation(self._predictor, self.cutter, self.coverage.frame_seconds)
            for number in candidates:
                with suppress(FileError):
                    for frame in source.approach(number):
                        if frame.index < number and not frame.index % 16:
                            yield []
                    yield (yield from confirm(self.cutter(frame), source.frame))

    @property
    def _screener(self) -> "Predictor | None":
        """A GPU may fail at any time."""
        is_wanted = self._predictor.device.type == "cpu" and self.coverage.frame_seconds < INTERVAL / 2
        return self._predictor.screener if is_wanted and not self._every_frame else None

    def _prepare(self, source: Source) -> Results:
        while not source.times.complete.wait(0.05):
            yield []
        self.coverage = Coverage.of(source.path, source.width, source.height, source.times)
        self.cutter = Cutter.of(source, self.cutter.size)
        if decoder := _DECODERS.get(self._predictor.device.type):
            source.accelerate(decoder)

    def _analyse(self, source: Source) -> Results:
        def pace() -> tuple[float, int]:
            return (INTERVAL, _SCREENED_TOGETHER) if self._screener else (0, self._predictor.batch_size)

        score = Scorer(self._predictor, skips_frozen=not self._every_frame)
        screen = Scorer(self._predictor.screener or self._predictor, screens=True)
        confirm = Confirmation(self._predictor, self.cutter, self.coverage.frame_seconds)
        before, was_outside = list[Frame](), False
        with closing(batches(source, self._start, self.cutter, pace)) as upcoming:
            for batch in upcoming:
                screener, finished = self._screener, list[FrameResult]()
                results = (screen if screener else score)([shot for shot, _ in batch])
                for (shot, frames), result in zip(batch, results, strict=True):
                    own = [result]
                    if screener and is_candidate(result.score.judgement, screener.card, was_outside=was_outside):
                        yield finished
                        finished = []
                        own = yield from confirm(shot, {frame.index: frame for frame in before + frames}.get)
                    finished += own
                    before, was_outside = frames, own[0].score.judgement.view is View.NOT_ENDOSCOPY
                    self.covered += len(frames)
                yield finished
