"""Writing a study in the formats asked for. The window and the command line both come here."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from pydicom import Dataset

from glinet.errors import FileError
from glinet.files import replacing
from glinet_desktop.export.clips import write_clip
from glinet_desktop.export.dicom import dicom_objects
from glinet_desktop.export.figures import Figures, Memory
from glinet_desktop.export.options import Options
from glinet_desktop.export.pdf import render_pdf
from glinet_desktop.export.report import Report, build_report
from glinet_desktop.export.tables import table_files
from glinet_desktop.export.text import render_text
from glinet_desktop.study.pictures import png
from glinet_desktop.study.store import is_study
from glinet_desktop.study.study import Study


class Targets(NamedTuple):
    """Two files, and four folders."""

    pdf: Path | None = None
    text: Path | None = None
    dicom: Path | None = None
    tables: Path | None = None
    pictures: Path | None = None
    clips: Path | None = None


class AlreadyThereError(FileError):
    """A file is in the way, and nobody has agreed to replace it."""


@contextmanager
def reporting(
    path: Path, options: Options, *, pictured: bool = True, memory: Memory | None = None
) -> Iterator[tuple[Study, Report, Figures]]:
    with Study(path) as study, closing(Figures(study, options, memory)) as figures:
        yield study, build_report(study, options, figures if pictured else None), figures


def export(path: Path, targets: Targets, options: Options, *, overwrite: bool = False) -> list[FileError]:
    """No file appears before all are whole. Returns why pictures or clips are missing, if any are."""
    pictured = any((targets.pdf, targets.dicom, targets.pictures))
    with reporting(path, options, pictured=pictured) as (study, report, figures), ExitStack() as stack:
        files = _Files(stack, overwrite, [part for source in study.sources for part in source.file.paths])
        options.on_progress("Writing the report", 0, 1)
        pdf = render_pdf(report) if targets.pdf or targets.dicom else b""
        if targets.pdf:
            files.new(targets.pdf).write_bytes(pdf)
        if targets.text:
            files.new(targets.text).write_bytes(render_text(report).encode(errors="replace"))
        if targets.dicom:
            for dataset in dicom_objects(study, report, pdf, options):
                _write_dicom(dataset, files, targets.dicom)
        if targets.tables:
            for name, content in table_files([path], options, figures.problems):
                files.new(targets.tables / name).write_bytes(content)
        if targets.pictures:
            _write_pictures(report, files, targets.pictures)
        if targets.clips:
            _write_clips(report, figures, options, files, targets.clips)
        return figures.problems


def export_tables(paths: Sequence[Path], folder: Path, options: Options, *, overwrite: bool = False) -> list[FileError]:
    """Returns why studies are missing from them, if any are."""
    problems: list[FileError] = []
    with ExitStack() as stack:
        files = _Files(stack, overwrite, [])
        for name, content in table_files(paths, options, problems):
            files.new(folder / name).write_bytes(content)
    return problems


@contextmanager
def new_folder(parent: Path, name: str) -> Iterator[Path]:
    """Yield a folder that did not exist, named so or with a number after it. If the block fails, it goes again."""
    names = chain([name], (f"{name} {copy}" for copy in count(2)))
    folder = next(parent / name for name in names if not (parent / name).exists())
    try:
        folder.mkdir(0o700)
    except OSError as error:
        raise FileError(parent, f"cannot be written to ({error.strerror})") from error
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


class _Files:
    """Scratch files, which all get their names when the stack closes well."""

    def __init__(self, stack: ExitStack, overwrite: bool, sources: Sequence[Path]) -> None:
        self._stack, self._overwrite, self._sources = stack, overwrite, {source.resolve() for source in sources}

    def new(self, path: Path) -> Path:
        if is_study(path) or path.resolve() in self._sources:
            raise FileError(path, "is a study or one of its sources, and is not replaced by an export")
        if path.exists() and not self._overwrite:
            raise AlreadyThereError(path, "exists already, so nothing was written")
        return self._stack.enter_context(replacing(path))


def _write_dicom(dataset: Dataset, files: _Files, folder: Path) -> None:
    """Files are named by UID, so one that is there already is this very object."""
    if not (path := folder / f"{dataset.SOPInstanceUID}.dcm").exists():
        dataset.save_as(files.new(path), enforce_file_format=True)


def _write_pictures(report: Report, files: _Files, folder: Path) -> None:
    findings = ((f"finding-{number}", entry.figure) for number, entry in enumerate(report.findings, 1))
    for name, figure in (*findings, *((f"photo-{number}", f) for number, (_, f) in enumerate(report.photos, 1))):
        if figure:
            files.new(folder / f"{name}.png").write_bytes(png(figure.picture))
        if figure and figure.lines:
            files.new(folder / f"{name}-overlay.png").write_bytes(png(figure.marked()))


def _write_clips(report: Report, figures: Figures, options: Options, files: _Files, folder: Path) -> None:
    for number, entry in enumerate(report.findings, 1):
        item = entry.item
        if item.source.is_still or not figures.may_show(item.source, item.at):
            continue
        try:
            figures.reader.source(item.source.file)
        except FileError as error:  # the recording has gone; the rest is still exported
            figures.problems.append(error)
        else:
            write_clip(item, figures, options, files.new(folder / f"finding-{number}.mp4"))
