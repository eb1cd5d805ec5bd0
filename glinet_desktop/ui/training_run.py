"""The child process that plans or trains, as the window sees it. Its crash cannot take a review with it."""

import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, Signal

from glinet.files import replacing
from glinet.training.messages import Comparison, Plan, Progress
from glinet_desktop import training_process
from glinet_desktop.study.data_folder import data_folder
from glinet_desktop.study.encoding import DAMAGE, from_json, to_json
from glinet_desktop.study.training_runs import copies_of, run_for, runs_folder
from glinet_desktop.training_job import Mode, TrainingJob

_JOB = "job.json"


def comparison_of(model: Path) -> Comparison | None:
    """If it was trained here, and none of its studies has been deleted since."""
    with suppress(OSError, *DAMAGE):
        return from_json((run_for(data_folder(), model) / training_process.RESULT).read_text(), Comparison)
    return None


class TrainingRun(QObject):
    changed = Signal()
    progressed = Signal(Progress)
    planned = Signal(Plan)
    finished = Signal(Path)
    """The new model's file."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = next(filter(None, map(_read_job, runs_folder(data_folder()).glob(f"*/{_JOB}"))), None)
        self.mode: Mode | None = None
        """Of the process, while there is one."""
        self.problems: list[str] = []
        self.failure = ""
        self._process = QProcess(self)
        self._process.setStandardErrorFile(QProcess.nullDevice())
        self._process.readyReadStandardOutput.connect(self._read)
        self._process.finished.connect(self._on_finished)

    @property
    def is_begun(self) -> bool:
        """Whether a run is under way, or has been stopped and can go on."""
        return self.job is not None and (self.job.work / _JOB).exists()

    def plan(self, job: TrainingJob) -> None:
        self._launch(job, "plan")

    def train(self, job: TrainingJob) -> None:
        with replacing(job.work / _JOB) as scratch:
            scratch.write_text(to_json(job))
        self._launch(job, "train")

    def resume(self) -> None:
        if self.job:
            self._launch(self.job, "resume")

    def stop(self) -> None:
        """At most half a minute's work is done again."""
        self.mode = None
        self._process.kill()
        self._process.waitForFinished()
        self.changed.emit()

    def discard(self) -> None:
        self.stop()
        if self.job:
            shutil.rmtree(self.job.work, ignore_errors=True)
        self.job, self.problems, self.failure = None, [], ""
        self.changed.emit()

    def let_go_of(self, studies: Iterable[Path]) -> None:
        """They are about to be deleted or changed, and the run's work with them."""
        if self.job and any(path in self.job.data or copies_of(path, self.job.work).exists() for path in studies):
            self.discard()

    def close(self) -> None:
        self.stop() if self.is_begun else self.discard()

    def _launch(self, job: TrainingJob, mode: Mode) -> None:
        self.stop()
        self.job, self.mode, self.problems, self.failure = job, mode, [], ""
        self._process.start(sys.executable, ["-P", "-m", training_process.__name__, mode])
        self._process.write(to_json(job).encode())
        self._process.closeWriteChannel()
        self.changed.emit()

    def _read(self) -> None:
        while self.mode and self._process.canReadLine():
            kind, _, body = self._process.readLine().toStdString().partition(" ")
            if kind == "Progress":
                self.progressed.emit(from_json(body, Progress))
            elif kind == "Plan":
                self.planned.emit(from_json(body, Plan))
            elif kind == "Problem":
                self.problems.append(from_json(body, str))
            elif kind == "Failure":
                self.failure = from_json(body, str)

    def _on_finished(self, status: int) -> None:
        self._read()
        mode, self.mode, job = self.mode, None, self.job
        if mode and (status or self._process.exitStatus() is QProcess.ExitStatus.CrashExit):
            self.failure = self.failure or "The training process ended unexpectedly, perhaps for want of memory."
        elif job and mode in ("train", "resume"):
            self.job = None
            self.finished.emit(job.out)
        self.changed.emit()


def _read_job(path: Path) -> TrainingJob | None:
    with suppress(OSError, *DAMAGE):
        return from_json(path.read_text(), TrainingJob)
    return None
