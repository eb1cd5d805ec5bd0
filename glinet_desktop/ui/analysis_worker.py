"""The thread that loads the model and runs it. The frame on screen comes before the queue."""

import os
import sys
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QThread, Signal

from glinet.errors import GlinetError
from glinet_desktop.analysis.pipeline import Analysis
from glinet_desktop.analysis.sampling import Cutter
from glinet_desktop.analysis.scores import Scores
from glinet_desktop.analysis.start import load_model
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.study.records import StudySource
from glinet_desktop.ui.decoder import Decoded

if TYPE_CHECKING:
    from glinet.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Job:
    source: StudySource
    """For the UI thread only; the worker has the rest."""
    file: SourceFile
    earlier: Scores
    candidates: Sequence[int]
    """If there are any, the job is a second look at these frames."""

    @classmethod
    def of(cls, source: StudySource, candidates: Sequence[int] = ()) -> "Job":
        return cls(source, source.file, source.scores, candidates)


class AnalysisWorker(QObject):
    downloading = Signal(float)
    loaded = Signal(Path, object, str)
    """The model's file and card, and the device's name."""
    moved = Signal(str, str)
    """The model has left a GPU: the device's name, and why."""
    broke = Signal(Path, str)
    analysed = Signal(Job, object, object, bool)
    """A batch of results, the coverage so far, and whether that ends the job."""
    previewed = Signal(Decoded, object)

    def __init__(self, parent: QObject, device: str | None) -> None:
        super().__init__(parent)
        self._device = device
        self._wanted_model: Path | None = None
        self._changed = threading.Condition()
        self.later_first = False
        self._new_jobs: dict[bool, list[Job]] = {}  # by whether they are for later
        self._on_screen: Decoded | None = None
        self._screen_is_served = threading.Event()
        self._stopped = False
        self._cutters: dict[SourceFile, Cutter] = {}
        self._thread: threading.Thread | None = None

    def load(self, model: Path) -> None:
        """In place of the one so far; or, after `broke`, to try anew."""
        with self._changed:
            self._wanted_model = model
            self._changed.notify()
        if not self._thread:
            self._thread = threading.Thread(target=self._serve, name="analysis", daemon=True)
            self._thread.start()

    def replace_jobs(self, jobs: Iterable[Job], *, later: bool = False) -> None:
        """There are two queues. That for later gives way to the other."""
        with self._changed:
            self._new_jobs[later] = list(jobs)
            self._changed.notify()

    def preview(self, decoded: Decoded) -> None:
        with self._changed:
            self._on_screen = decoded
            self._screen_is_served.clear()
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
        predictor = load_model(model, self._device, self._on_download)
        self.loaded.emit(model, predictor.card, predictor.device_name)
        self._cutters.clear()
        _give_way()
        queues: dict[bool, Generator[bool, None, None]] = {}
        try:
            self._work(predictor, queues)
        finally:
            self._screen_is_served.set()
            for queue in queues.values():
                queue.close()

    def _work(self, predictor: "Predictor", queues: dict[bool, Generator[bool, None, None]]) -> None:
        notice = ""
        while True:
            if notice != (notice := predictor.notice):
                self.moved.emit(predictor.device_name, notice)
            with self._changed:
                self._changed.wait_for(
                    lambda: queues or self._new_jobs or self._on_screen or self._wanted_model or self._stopped
                )
                if self._wanted_model or self._stopped:
                    return
                new_jobs, self._new_jobs = self._new_jobs, {}
                decoded, self._on_screen = self._on_screen, None
                if new_jobs or not decoded:
                    self._screen_is_served.set()
            for later, jobs in new_jobs.items():
                if later in queues:
                    queues[later].close()
                queues[later] = self._steps(jobs, predictor)
            if decoded:
                cutter = self._cutters.get(decoded.request.file, Cutter(predictor.card.architecture.size))
                self.previewed.emit(decoded, predictor.predict([cutter(decoded.frame).cutout])[0])
            elif queues:
                turn = max(queues) if self.later_first else min(queues)
                if not next(queues[turn], False):
                    del queues[turn]

    def _steps(self, jobs: list[Job], predictor: "Predictor") -> Generator[bool, None, None]:
        for job in jobs:
            analysis = Analysis(job.file, predictor, job.earlier, go=self._screen_is_served)
            with closing(analysis.second_look(job.candidates) if job.candidates else iter(analysis)) as steps:
                for results in steps:
                    self._cutters[job.file] = analysis.cutter
                    if results:
                        self.analysed.emit(job, results, analysis.coverage, False)
                    yield True
            self.analysed.emit(job, [], analysis.coverage, True)

    def _on_download(self, done: int, total: int) -> None:
        if self._stopped:
            raise GlinetError("The download was cancelled.")
        self.downloading.emit(done / total if total else 0.0)


def _give_way() -> None:
    """Playback comes before this thread. On Linux, where Qt's priority does nothing, also before those it starts."""
    QThread.currentThread().setPriority(QThread.Priority.LowPriority)
    if sys.platform == "linux":
        os.setpriority(
            os.PRIO_PROCESS, 0, max(os.getpriority(os.PRIO_PROCESS, 0), 5)
        )  # there it concerns one thread only
