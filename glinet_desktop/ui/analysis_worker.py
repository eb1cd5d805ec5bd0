"""The thread that loads the model and runs it. The frame on screen comes before the queue."""

import threading
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from glinet.errors import GlinetError
from glinet.field import Field
from glinet.modelfile import read_card
from glinet_desktop.analysis.pipeline import Analysis, cut_frame
from glinet_desktop.analysis.scores import Scores
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study.records import StudySource
from glinet_desktop.ui.decoder import Decoded

if TYPE_CHECKING:
    from glinet.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Job:
    source: StudySource
    """For the UI thread only; the worker has the other two."""
    file: SourceFile
    earlier: Scores

    @classmethod
    def of(cls, source: StudySource) -> "Job":
        return cls(source, source.file, source.scores)


class AnalysisWorker(QObject):
    downloading = Signal(float)
    loaded = Signal(Path, object, str)
    """The model's file and card, and the device's name."""
    broke = Signal(Path, str)
    analysed = Signal(Job, object, object, bool)
    """A batch of results, the coverage so far, and whether that ends the job."""
    previewed = Signal(Decoded, object)

    def __init__(self, parent: QObject, device: str | None) -> None:
        super().__init__(parent)
        self._device = device
        self._wanted_model: Path | None = None
        self._changed = threading.Condition()
        self._jobs: deque[Job] = deque()
        self._on_screen: Decoded | None = None
        self._stopped = False
        self._fields: dict[SourceFile, Field | None] = {}
        self._thread: threading.Thread | None = None

    def load(self, model: Path) -> None:
        """In place of the one so far; or, after `broke`, to try anew."""
        with self._changed:
            self._wanted_model = model
            self._changed.notify()
        if not self._thread:
            self._thread = threading.Thread(target=self._serve, name="analysis", daemon=True)
            self._thread.start()

    def replace_jobs(self, jobs: Iterable[Job]) -> None:
        with self._changed:
            self._jobs = deque(jobs)
            self._changed.notify()

    def preview(self, decoded: Decoded) -> None:
        with self._changed:
            self._on_screen = decoded
            self._changed.notify()

    def stop(self, patience: float | None) -> bool:
        """Return whether the thread has ended. An import or a silent network cannot be interrupted."""
        with self._changed:
            self._stopped = True
            self._changed.notify()
        if self._thread:
            self._thread.join(patience)
        return not (self._thread and self._thread.is_alive())

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted_model or self._stopped)
                model, self._wanted_model = self._wanted_model, None
            if self._stopped or not model:
                return
            try:
                self._run(model)
            except GlinetError as error:
                self.broke.emit(model, str(error))
            except Exception as error:  # a driver's or torch's failure must not take the review with it
                self.broke.emit(model, f"The model stopped working ({type(error).__name__}: {str(error)[:200]}).")

    def _run(self, model: Path) -> None:
        read_card(model)  # a bad file is reported before the long import
        from glinet.predictor import Predictor

        predictor = Predictor.load(model, self._device, self._on_download)
        self.loaded.emit(model, predictor.card, predictor.device_name)
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._on_screen or self._wanted_model or self._stopped)
                jobs = self._jobs
                if self._wanted_model or self._stopped:
                    return
            self._serve_screen(predictor)
            if jobs and not self._stopped:
                self._analyse(jobs, predictor)

    def _on_download(self, done: int, total: int) -> None:
        if self._stopped:
            raise GlinetError("The download was cancelled.")
        self.downloading.emit(done / total if total else 0.0)

    def _analyse(self, jobs: deque[Job], predictor: "Predictor") -> None:
        job = jobs.popleft()
        analysis = Analysis(job.file, predictor, job.earlier)
        for results in analysis:
            self._fields[job.file] = analysis.field
            self.analysed.emit(job, results, analysis.coverage, False)
            if self._stopped or jobs is not self._jobs:
                return
            self._serve_screen(predictor)
        self.analysed.emit(job, [], analysis.coverage, True)

    def _serve_screen(self, predictor: "Predictor") -> None:
        with self._changed:
            decoded, self._on_screen = self._on_screen, None
        if decoded and not self._stopped:
            cutout = cut_frame(decoded.frame, self._fields.get(decoded.request.file), predictor)
            self.previewed.emit(decoded, predictor.predict([cutout])[0])
