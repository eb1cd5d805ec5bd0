"""Reading a `labels.csv`, as people and spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from glinet.errors import FileError

Box = tuple[float, float, float, float]
OnProblem = Callable[[FileError], None]

MAX_TABLE_BYTES = 200 * 10**6
SPLITS = ("train", "val", "test")
SPLIT_NAMES = {split: split for split in SPLITS} | {
    "training": "train",
    "valid": "val",
    "validation": "val",
    "testing": "test",
}


@dataclass(frozen=True)
class Sample:
    image: Path
    label: str
    mask: Path | None
    boxes: tuple[Box, ...]
    split: str
    """Blank until the survey assigns one."""
    group: str
    """Pictures that may show one patient."""
    dataset: str
    cells: Mapping[str, str] = field(default_factory=dict)
    """The whole row, by column name."""

    @property
    def outlined(self) -> bool:
        return self.mask is not None or bool(self.boxes)


def read_labels(data: Path, on_problem: OnProblem) -> list[Sample]:
    """Read a table, or a folder's `labels.csv`. Faulty rows are reported and left out."""
    path = data / "labels.csv" if data.is_dir() else data
    samples = []
    for line, cells in _rows(path):
        try:
            samples.append(_sample(cells, path.absolute().parent))
        except ValueError as error:
            on_problem(FileError(path, f"line {line}: {error}"))
    if not samples:
        raise FileError(path, "lists no pictures")
    return samples


def as_label(text: str) -> str:
    """'No lesion', 'no_lesion' and 'no-lesion' are one class, and so are "Barrett's" and 'barretts'."""
    return (
        re.sub(r"[\s_-]+", "-", unicodedata.normalize("NFKC", text).strip(" .").lower())
        .replace("'", "")
        .replace("’", "")
    )


def is_same_class(name: str, other: str) -> bool:
    return as_label(name).removesuffix("s") == as_label(other).removesuffix("s")


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The filled rows below the header, which is the first row that names both required columns."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise FileError(path, f"is past the limit of {MAX_TABLE_BYTES // 10**6} MB")
        text = path.read_text(encoding="utf-8-sig")
        for separator in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            headers = ([cell.strip().lower() for cell in row] for row in reader)
            if header := next((names for names in headers if {"image", "label"} <= set(names)), None):
                break
        else:
            raise FileError(path, "has no header row with the columns 'image' and 'label'")
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise FileError(path, f"has two columns named '{repeated[0]}'")
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and [cell.lower() for cell in cells] != header:
                yield reader.line_num, dict(zip(header, cells, strict=False))
    except OSError as error:
        raise FileError(path, error) from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise FileError(path, "is not a UTF-8 table; save it as 'CSV UTF-8'") from error


def _sample(cells: dict[str, str], folder: Path) -> Sample:
    for column in ("image", "label"):
        if not cells.get(column):
            raise ValueError(f"the {column} is missing")
    image, mask = (cells.get(column, "").replace("\\", "/") for column in ("image", "mask"))
    patient = cells.get("patient") and f"patient {cells['patient']}"  # unlike a group, the same in every table
    return Sample(
        image=folder / image,
        label=as_label(cells["label"]),
        mask=folder / mask if mask else None,
        boxes=tuple(_box(text) for text in cells.get("boxes", "").split("|") if text.strip()),
        split=_split(cells["split"]) if cells.get("split") else "",
        group=patient or f"{folder}/{cells.get('group') or image}",
        dataset=folder.name,
        cells=cells,
    )


def _box(text: str) -> Box:
    try:
        left, top, right, bottom = map(float, text.split())
    except ValueError:
        raise ValueError(f"the box '{text}' is not four numbers, 'x0 y0 x1 y1'") from None
    if not (0 <= left < right < 10**6 and 0 <= top < bottom < 10**6):
        raise ValueError(f"the box '{text}' does not run from its top left to its bottom right corner")
    return left, top, right, bottom


def _split(text: str) -> str:
    if text.lower() not in SPLIT_NAMES:
        raise ValueError(f"the split '{text}' is not train, val or test")
    return SPLIT_NAMES[text.lower()]
