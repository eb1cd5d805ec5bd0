"""The one pipeline: the frames of any source, through the model."""

import math
from collections.abc import Generator, Sequence
from contextlib import suppress
from threading import Event
from typing import TYPE_CHECKING

from glinet.errors import FileError
from glinet.prediction import View
from glinet_desktop.analysis.confirmation import TOGETHER, Candidates, Confirmation
from glinet_desktop.analysis.results import Coverage, FrameResult
from glinet_desktop.analysis.sampling import Cutter, Shot, Supply, samples
from glinet_desktop.analysis.scorer import Scorer
from glinet_desktop.analysis.scores import INTERVAL, NO_SCORES, Scores
from glinet_desktop.media.discovery import SourceFile

if TYPE_CHECKING:  # torch is slow to import, and the caller has done so
    from glinet.predictor import Predictor

Results = Generator[list[FrameResult], None, None]
"""An empty list means "still at work", so that the caller can always stop. A later result for a frame is the better."""

_DECODERS = {"cuda": "cuda", "mps": "videotoolbox"}


class Analysis:
    """One source's way through the model, after any frames that an earlier run has covered.

    On a CPU, the screening network samples a video and the full network confirms its candidates. Otherwise the full
    network scores every frame. `coverage` says how far it has come.
    """

    def __init__(
        self,
        file: SourceFile,
        predictor: "Predictor",
        earlier: Scores = NO_SCORES,
        *,
        every_frame: bool = False,
        go: Event | None = None,
    ) -> None:
        """While `go` is clear, decoding waits."""
        self._go = go
        self._file, self._predictor, self._every_frame = file, predictor, every_frame
        self._start, self.covered = earlier.end, earlier.covered
        self._latest = -math.inf  # the time of the last frame scored
        self.coverage = Coverage("waiting")
        self.cutter = Cutter(predictor.card.architecture.size)

    def __iter__(self) -> Results:
        try:
            with Supply(self._file, self.cutter.size, self._go) as supply:
                yield from self._prepare(supply)
                yield from self._score_all(supply)
                yield from self._screen(supply)
        except FileError as error:
            self.coverage = self.coverage._replace(status="failed", message=error.brief)
            return
        path, times = supply.source.path, supply.source.times
        missing = len(times) - self.covered
        if damage := times.damage or (
            missing and f"is damaged, so {missing} of its {len(times)} frames are not analysed"
        ):
            self.coverage = self.coverage._replace(status="incomplete", message=FileError(path, damage).brief)
        else:
            self.coverage = self.coverage._replace(status="ok")

    def second_look(self, candidates: Sequence[int]) -> Results:
        """In place of iterating: confirm these frames of a source that has been screened."""
        with suppress(FileError), Supply(self._file, self.cutter.size, self._go) as supply:
            yield from self._prepare(supply)
            confirm = Confirmation(self._predictor, supply, self.coverage.frame_seconds)
            for batch in supply.batches(candidates, TOGETHER):
                yield (yield from confirm(batch))

    @property
    def _screener(self) -> "Predictor | None":
        """A GPU may fail at any time."""
        is_wanted = self._predictor.device.type == "cpu" and self.coverage.frame_seconds < INTERVAL / 2
        return self._predictor.screener if is_wanted and not self._every_frame else None

    def _prepare(self, supply: Supply) -> Results:
        yield from supply.prepare(_DECODERS.get(self._predictor.device.type))
        source, self.cutter = supply.source, supply.cutter
        self.coverage = Coverage.of(source.path, source.width, source.height, source.times)

    def _score_all(self, supply: Supply) -> Results:
        if self._screener:
            return
        score = Scorer(self._predictor, skips_frozen=not self._every_frame)
        for batch in supply.batches(range(self._start, self.coverage.frame_count), self._predictor.batch_size):
            yield score(list(map(self._note, batch)))
            if self._screener:
                return

    def _screen(self, supply: Supply) -> Results:
        if not (screener := self._screener):
            return
        screen, candidates = Scorer(screener, screens=True), Candidates()
        confirm = Confirmation(self._predictor, supply, self.coverage.frame_seconds)
        for batch in supply.batches(list(samples(supply.source.times.seconds, self._start)), screener.batch_size):
            results = {result.score.number: result for result in screen(batch)}
            chosen = [
                shot
                for shot in batch
                if candidates.admit(shot, results[shot.number].score.judgement, screener.card.threshold)
                or shot.number in confirm.recent
            ]
            results |= {result.score.number: result for result in (yield from confirm(chosen))}
            for shot in batch:
                self._note(shot, stands_for_more=True)
                candidates.is_outside = results[shot.number].score.judgement.view is View.NOT_ENDOSCOPY
            yield list(results.values())

    def _note(self, shot: Shot, *, stands_for_more: bool = False) -> Shot:
        is_near = stands_for_more and shot.time - self._latest < INTERVAL
        self.covered += shot.number + 1 - self._start if is_near else 1
        self._start, self._latest = shot.number + 1, shot.time
        return shot
