"""The open study's analysis, as the UI thread sees it."""

import time
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from glinet.errors import FileError
from glinet.modelfile import ModelCard
from glinet_desktop.analysis.results import Coverage, FrameResult
from glinet_desktop.study.records import Sensitivity
from glinet_desktop.study.study import Study
from glinet_desktop.study.summary import analysed_share
from glinet_desktop.ui.analysis_worker import AnalysisWorker, Job

_MOST = Sensitivity(Sensitivity.HIGHEST)


class State(Enum):
    IDLE = auto()
    LOADING = auto()
    DOWNLOADING = auto()
    UNAVAILABLE = auto()
    RUNNING = auto()
    CANCELLED = auto()
    FINISHED = auto()


class Analyser(QObject):
    state_changed = Signal()
    recorded = Signal()
    """The study has new results."""
    problem = Signal(str)

    def __init__(self, parent: QObject, model: Path, device: str | None) -> None:
        super().__init__(parent)
        self.model, self.device, self.state = model, device, State.IDLE
        self.card: ModelCard | None = None
        self.device_name = ""
        self.downloaded = 0.0
        self.is_wanted = False
        """Whether studies that are not open wait for the model."""
        self._study: Study | None = None
        self._jobs: set[Job] = set()
        self._later: set[Job] = set()
        self._started, self._frames_since = 0.0, 0
        self.worker = AnalysisWorker(self, device)
        self.worker.downloading.connect(self._on_downloading)
        self.worker.loaded.connect(self._on_loaded)
        self.worker.moved.connect(self._on_moved)
        self.worker.broke.connect(self._on_broke)
        self.worker.analysed.connect(self._on_analysed)

    @property
    def progress(self) -> float:
        return analysed_share(self._study.sources if self._study else [])

    @property
    def frames_per_second(self) -> float:
        return self._frames_since / max(time.monotonic() - self._started, 1)

    @property
    def has_later(self) -> bool:
        return bool(self._later)

    @property
    def fainter_candidates(self) -> int:
        """How many the full network has still to look at, after the analysis, for the slider's more sensitive stops."""
        return sum(len(self._study.unconfirmed(job.source, _MOST)) for job in self._later) if self._study else 0

    def set_study(self, study: Study | None) -> None:
        """Drop what was queued for the last study. `start` begins on this one."""
        self._study = study
        self._queue([])
        if self.card or self.state is State.UNAVAILABLE:
            self._enter(State.FINISHED if self.card and not study else State.IDLE)

    def start(self) -> None:
        """Analyse whatever is left, loading the model first if need be."""
        if self.state in (State.LOADING, State.DOWNLOADING):
            return
        if not self.card:
            self.use(self.model)
            return
        try:
            if self._study:
                self._study.use_model(self.card)
        except FileError as error:
            self.problem.emit(str(error))
            self._enter(State.CANCELLED)
            return
        self._queue([Job.of(source) for source in (self._study.unanalysed() if self._study else ())])
        self._started, self._frames_since = time.monotonic(), 0
        self.recorded.emit()
        self._enter(State.RUNNING) if self._jobs else self._finish()

    def use(self, model: Path) -> None:
        """Analyse with this model from now on."""
        self.model, self.card = model, None
        self._queue([])
        self._enter(State.LOADING)
        self.worker.load(model)

    def cancel(self) -> None:
        self._queue([])
        self._enter(State.CANCELLED)

    def reorder(self) -> None:
        """While the doctor asks for fainter candidates, they come before other studies."""
        self.worker.later_first = bool(self._study and self._study.sensitivity.stop > 0)

    def _queue(self, jobs: list[Job]) -> None:
        self._jobs = set(jobs)
        self.worker.replace_jobs(jobs)
        self._queue_later([])

    def _queue_later(self, jobs: list[Job]) -> None:
        self._later = set(jobs)
        self.worker.replace_jobs(jobs, later=True)
        self.reorder()

    def _finish(self) -> None:
        if (study := self._study) and not study.is_frozen:
            jobs = (Job.of(source, study.unconfirmed(source, _MOST)) for source in study.sources)
            self._queue_later([job for job in jobs if job.candidates])
        self._enter(State.FINISHED)

    def _enter(self, state: State) -> None:
        self.state = state
        self.state_changed.emit()

    def _on_downloading(self, share: float) -> None:
        self.downloaded = share
        self._enter(State.DOWNLOADING if share < 1 else State.LOADING)

    def _on_loaded(self, model: Path, card: ModelCard, device_name: str) -> None:
        if model == self.model:
            self.card, self.device_name, self.state = card, device_name, State.IDLE
            self.start()

    def _on_moved(self, device_name: str, notice: str) -> None:
        self.device_name = device_name
        self.problem.emit(notice)

    def _on_broke(self, model: Path, message: str) -> None:
        if model != self.model:
            return
        self.card = None
        self._queue([])
        self._enter(State.UNAVAILABLE)
        if self._study or self.is_wanted:
            self.problem.emit(f"{message} You can still view, flag frames and export a report.")

    def _on_analysed(self, job: Job, results: list[FrameResult], coverage: Coverage, is_last: bool) -> None:
        if self._study and job in self._later:
            self._study.record(job.source, results, job.source.coverage)
            self._later -= {job} if is_last else set()
            if self._study.is_frozen:
                self._queue_later([])
            self.recorded.emit()
        elif self._study and job in self._jobs:
            end = job.source.scores.end
            self._study.record(job.source, results, coverage)
            self._frames_since += job.source.scores.end - end
            self.recorded.emit()
            if is_last:
                self._jobs.remove(job)
                if coverage.message:
                    self.problem.emit(coverage.message)
                if not self._jobs:
                    self._finish()
