"""The user's studies, one file each in the data folder."""

import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from glinet.errors import FileError
from glinet_desktop.media.demo import write_demo
from glinet_desktop.media.discovery import SourceFile, examine
from glinet_desktop.media.identity import Identity
from glinet_desktop.study.store import SUFFIX, create_study
from glinet_desktop.study.study import Study


def data_folder() -> Path:
    return Path(os.environ.get("GLINET_HOME") or user_data_path("glinet", appauthor=False))


class Summary(NamedTuple):
    path: Path
    name: str
    date: str
    findings: int


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / "studies"

    def recent(self, most: int, also: Sequence[Path] = ()) -> list[Summary]:
        return [
            Summary(study.path, study.name, study.details.identity.date, len(study.findings))
            for study in _opened(dict.fromkeys([*also, *self._paths()[:most]]))
        ]

    def demo(self) -> Path:
        """The synthetic study, which is drawn the first time that it is asked for."""
        video = self.folder.parent / "synthetic-demo.mp4"
        if not video.exists():
            write_demo(video)
        identity = Identity(name="Synthetic demo, not a patient", procedure="Computer-drawn colonoscopy")
        (path,), _ = self.file([[replace(examine(video), identity=identity)]])
        return path

    def file(self, groups: Sequence[Sequence[SourceFile]]) -> tuple[list[Path], list[FileError]]:
        """Give each group of files its study: the one that has them already, else a new one."""
        shelf = [(study.path, [source.file for source in study.sources]) for study in _opened(self._paths())]
        paths, refused = [], []
        for files in groups:
            path = next((path for path, held in shelf if _same_examination(files, held)), None)
            if path is None:
                path = self.folder / f"{uuid.uuid4().hex}{SUFFIX}"
                create_study(path)
                shelf.append((path, list(files)))
            with Study(path, with_scores=False) as study:
                refused += study.add_files(files)
            paths.append(path)
        return list(dict.fromkeys(paths)), refused

    def _paths(self) -> list[Path]:
        """The latest changed first."""
        return sorted(self.folder.glob(f"[!.]*{SUFFIX}"), key=os.path.getmtime, reverse=True)


def _opened(paths: Iterable[Path]) -> Iterator[Study]:
    """One that cannot be read must not hide the others."""
    for path in paths:
        with suppress(FileError), Study(path, with_scores=False) as study:
            if study.sources:
                yield study


def _same_examination(files: Sequence[SourceFile], held: Sequence[SourceFile]) -> bool:
    """By DICOM identity, or by content. A logo or test card in two patients' folders must not join them."""
    identity = files[0].identity
    known = ((file.identity.patient, file.identity.study_uid) for file in held)
    if identity.is_known and identity.study_uid and (identity.patient, identity.study_uid) in known:
        return True
    ours, theirs = ({file.fingerprints for file in group} for group in (files, held))
    shared = len(ours & theirs)
    return shared > min(len(ours), len(theirs)) / 2
