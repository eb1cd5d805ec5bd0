"""From whatever the user gave as data to labelled pictures."""

from collections.abc import Generator, Sequence
from pathlib import Path

from glinet.errors import FileError
from glinet.training.archives import unpack
from glinet.training.folders import read_folders
from glinet.training.labels import OnProblem, Sample, read_labels
from glinet.training.messages import Progress

MAX_PICTURES = 200_000


def read_data(data: Sequence[Path], work: Path, on_problem: OnProblem) -> Generator[Progress, None, list[Sample]]:
    """Each is a table, a folder or a ZIP file. One that cannot be used ends the run: its classes would be missing."""
    samples: list[Sample] = []
    for path in dict.fromkeys(data):
        if path.suffix.lower() == ".zip" and path.is_file():
            path = yield from unpack(path, work)
        table = _table_in(path) if path.is_dir() else path
        samples += read_labels(table, on_problem) if table else read_folders(path, on_problem)
        if len(samples) > MAX_PICTURES:
            raise FileError(path, f"takes the data past the limit of {MAX_PICTURES:,} pictures")
    return samples


def _table_in(folder: Path) -> Path | None:
    own, inner = (sorted(p for p in folder.glob(pattern) if p.name.lower() == "labels.csv") for pattern in ("*", "*/*"))
    if len(tables := own or inner) > 1:
        raise FileError(folder, f"holds {len(tables)} data sets with a labels.csv each; name the ones to use")
    return tables[0] if tables else None
