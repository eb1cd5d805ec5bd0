"""Pictures labelled by the folders that they lie in, as users keep them and as the Kvasir sets are published."""

from collections.abc import Iterator
from pathlib import Path

from glinet.errors import FileError
from glinet.training.labels import SPLIT_NAMES, OnProblem, Sample, as_label

_PICTURES = ".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"
_TRACTS = "upper-gi-tract", "lower-gi-tract"


def read_folders(root: Path, on_problem: OnProblem) -> list[Sample]:
    """`[SPLIT/]CLASS/[PATIENT/]picture`, inside any number of folders that hold nothing else."""
    root = root.absolute()
    paths = sorted(path.relative_to(root) for path in _pictures(root))
    if not paths:
        raise FileError(root, "holds no labels.csv, and no JPEG, PNG, BMP, TIFF or WebP pictures")
    while len({path.parts[0] for path in paths}) == 1 and all(len(path.parts) > 2 for path in paths):
        root, paths = root / paths[0].parts[0], [Path(*path.parts[1:]) for path in paths]
    if {as_label(path.parts[0]) for path in paths} == {"images", "masks"}:
        return _kvasir_seg(root, paths)
    if all(len(path.parts) == 1 for path in paths):
        raise FileError(root, "has no labels.csv and no class folders; choose the folder that holds those")
    samples = []
    for path in paths:
        folders = [as_label(part) for part in path.parts[:-1]]
        split = SPLIT_NAMES[folders.pop(0)] if folders and folders[0] in SPLIT_NAMES else ""
        if not folders:
            on_problem(FileError(root / path, "lies in no class's folder"))
            continue
        label, *inner = folders[-1:] if folders[0] in _TRACTS else folders
        samples.append(Sample(root / path, label, None, (), split, f"{root}/{inner[0] if inner else path}", root.name))
    return samples


def _pictures(root: Path) -> Iterator[Path]:
    for path in root.rglob("*"):
        is_hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)
        if path.suffix.lower() in _PICTURES and not is_hidden:
            yield path


def _kvasir_seg(root: Path, paths: list[Path]) -> list[Sample]:
    if as_label(root.name) != "kvasir-seg":
        raise FileError(root, "has images and masks, but no labels.csv that says what they show")
    images = (path for path in paths if as_label(path.parts[0]) == "images")
    return [Sample(root / p, "polyps", root / "masks" / p.name, (), "", str(root / p), root.name) for p in images]
