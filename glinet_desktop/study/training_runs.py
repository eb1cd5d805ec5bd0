"""Where training runs keep their work. All that a run made from a study goes when that study does."""

import hashlib
import shutil
from pathlib import Path


def runs_folder(home: Path) -> Path:
    return home / "training"


def run_for(home: Path, model: Path) -> Path:
    """The folder of the run that writes this model file."""
    return runs_folder(home) / _key(model)


def copies_in(run: Path) -> Path:
    return run / "studies"


def copies_of(study: Path, run: Path) -> Path:
    return copies_in(run) / _key(study)


def discard_runs(home: Path, study: Path) -> None:
    """A run's cached features and checkpoints mix all its pictures, so the whole of it goes."""
    for run in runs_folder(home).glob("*"):
        if copies_of(study, run).exists():
            shutil.rmtree(run)


def _key(path: Path) -> str:
    return hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]
