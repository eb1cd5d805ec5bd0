"""From the paths that the user chose to studies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from glinet.errors import FileError
from glinet_desktop.media.discovery import SourceFile, discover, join_parts
from glinet_desktop.media.grouping import group_into_studies
from glinet_desktop.media.loader import NotAPictureError
from glinet_desktop.study.store import is_study


@dataclass
class Intake:
    studies: list[Path] = field(default_factory=list)
    groups: list[list[SourceFile]] = field(default_factory=list)
    """The files that may share a study, in the order of capture."""
    skipped: list[FileError] = field(default_factory=list)
    failed: list[FileError] = field(default_factory=list)

    @property
    def files(self) -> list[SourceFile]:
        return [file for group in self.groups for file in group]


def take_in(
    paths: Sequence[Path], *, join: bool = False, on_file: Callable[[SourceFile], None] | None = None
) -> Intake:
    """Sort out study files, sources and the rest. With `join`, the videos are the parts of one recording."""
    intake = Intake(studies=[path for path in paths if is_study(path)])
    files = []
    for found in discover(path for path in paths if path not in intake.studies):
        if isinstance(found, FileError):
            (intake.skipped if isinstance(found, NotAPictureError) else intake.failed).append(found)
        else:
            files.append(found)
            if on_file:
                on_file(found)
    if not (files or intake.failed):
        intake.failed = [FileError(path, "holds no pictures or videos") for path in paths if path not in intake.studies]
    if join and (parts := [file for file in files if file.is_video]):
        try:
            files = [join_parts(parts), *(file for file in files if not file.is_video)]
        except FileError as error:
            intake.failed.append(error)
    intake.groups = group_into_studies(files)
    return intake
