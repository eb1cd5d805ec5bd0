"""The user's studies, one file each in the data folder."""

import shutil
import uuid
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from glinet.errors import FileError
from glinet_desktop.media.demo import write_demo
from glinet_desktop.media.discovery import SourceFile, examine
from glinet_desktop.media.identity import Identity
from glinet_desktop.study.intake import take_in
from glinet_desktop.study.membership import absorb, add_files, move_sources
from glinet_desktop.study.records import source_id
from glinet_desktop.study.store import SUFFIX, Store, create_study, is_study, read_header
from glinet_desktop.study.study import Study
from glinet_desktop.study.summary import Contents, Summary
from glinet_desktop.study.training_runs import discard_runs

_DEMO = Identity(name="Synthetic demo, not a patient", procedure="Computer-drawn colonoscopy")


class Listing(NamedTuple):
    path: Path
    summary: Summary
    contents: Contents


class Library:
    def __init__(self, folder: Path, reviewer: str = "") -> None:
        self.folder, self.reviewer = folder / "studies", reviewer
        self.retrieved = folder / "retrieved"
        """What came from a PACS, in a folder for each of its studies."""
        self._elsewhere: list[Path] = []
        self._read: dict[Path, tuple[bytes | None, Listing]] = {}

    def listings(self) -> list[Listing]:
        """Only the files that have changed are read again. One that cannot be read is listed as such."""
        known, fresh = self._read, {}
        for path in dict.fromkeys([*self.folder.glob(f"[!.]*{SUFFIX}"), *filter(Path.exists, self._elsewhere)]):
            header, earlier = read_header(path), known.get(path)
            is_current = earlier and earlier[0] == header and earlier[1].summary.state != "unreadable"
            fresh[path] = earlier if earlier and is_current else (header, _listing(path))
        self._read = fresh
        return [entry for _, entry in fresh.values() if entry.contents.sources or entry.summary.state == "unreadable"]

    def reviewed(self) -> list[Path]:
        """The studies that a model may learn from."""
        begun = (listing for listing in self.listings() if listing.summary.state in ("in review", "signed"))
        return sorted(listing.path for listing in begun if listing.summary.name != _DEMO.name)

    def list_too(self, paths: Iterable[Path]) -> None:
        """Study files outside the folder, until the app ends."""
        self._elsewhere += map(Path.absolute, paths)

    def new_study(self) -> Path:
        create_study(path := self._new_path())
        return path

    def demo(self) -> Path:
        """The synthetic study, which is drawn the first time that it is asked for."""
        video = self.folder.parent / "synthetic-demo.mp4"
        if not video.exists():
            write_demo(video)
        (path,), _ = self.file([[replace(examine(video), identity=_DEMO)]])
        return path

    def file(self, groups: Sequence[Sequence[SourceFile]]) -> tuple[list[Path], list[FileError]]:
        """Give each group of files its study: the one that has them already, else a new one."""
        shelf = sorted(self.listings() if groups else [], key=lambda listing: listing.summary.changed, reverse=True)
        paths, refused = [], []
        for files in groups:
            contents = Contents.of(files)
            holders = [listing for listing in shelf if contents.is_same_examination(listing.contents)]
            if not holders:
                holders = [Listing(self.new_study(), Summary(""), contents)]
                shelf += holders
            for path, share in _shared_out(files, holders).items():
                refused += self._add(path, share)
                paths.append(path)
        return list(dict.fromkeys(paths)), refused

    def take_copy(self, path: Path) -> Path:
        """Bring in a backup, or a colleague's study. The file itself stays as it is."""
        with closing(Store(path)) as store:
            store.copy_to(copy := self._new_path())
        return copy

    def join(self, paths: Sequence[Path]) -> None:
        """Make the first study hold all the others."""
        with Study(paths[0], self.reviewer) as target:
            for path in paths[1:]:
                with Study(path, self.reviewer) as other:
                    absorb(target, other)
                self.delete(path)

    def move(self, path: Path, keys: Sequence[int], target: Path | None) -> None:
        """Move these sources to another study, by default a new one."""
        with Study(path, self.reviewer) as origin:
            if len(keys) == len(origin.sources):
                raise FileError(path, "that would leave the study empty; join it to the other instead")
            with Study(target or self.new_study(), self.reviewer) as other:
                move_sources(origin, [origin.source(key) for key in keys], other)
        discard_runs(self.folder.parent, path)  # or deleting the other study would not find its copies

    def delete(self, path: Path) -> None:
        """All that the app stored of it, with files that it fetched from a PACS for no other study. Sources stay."""
        fetched: dict[int, Path] = {}
        with suppress(FileError), closing(Store(path)) as store:
            fetched = {s.id: s.file.path for s in store.sources() if s.file.path.parent.parent == self.retrieved}
        try:
            discard_runs(self.folder.parent, path)
            for part in (path, path.with_name(f"{path.name}-journal")):
                part.unlink(missing_ok=True)
            needed = {key for listing in self.listings() for key in listing.contents.sources} if fetched else set()
            for key in fetched.keys() - needed:
                fetched[key].unlink(missing_ok=True)
            for folder in {file.parent for file in fetched.values()}:
                if folder.exists() and not take_in([folder]).files:  # at most documents are left
                    shutil.rmtree(folder)
        except OSError as error:
            raise FileError(path, f"cannot be deleted ({error.strerror})") from error

    def _new_path(self) -> Path:
        return self.folder / f"{uuid.uuid4().hex}{SUFFIX}"

    def _add(self, path: Path, files: Sequence[SourceFile]) -> list[FileError]:
        with closing(Store(path)) as store:
            held = {(source.id, source.file.paths) for source in store.sources()}
        if all((source_id(file), tuple(map(Path.absolute, file.paths))) in held for file in files):
            return []  # without loading the scores
        with Study(path, self.reviewer) as study:
            return add_files(study, files)


def copy_study(path: Path, to: Path) -> None:
    """A backup, or a file for a colleague. It holds the patient's details and the findings' frames, not the sources."""
    if to.exists() and (to.samefile(path) or not is_study(to)):
        raise FileError(to, "is the study itself or no study, and is not replaced")
    with closing(Store(path)) as store:
        store.copy_to(to)


def _listing(path: Path) -> Listing:
    try:
        with closing(Store(path)) as store:
            summary, contents = store.fact("summary", Summary), store.fact("contents", Contents)
        return Listing(path, summary or Summary(""), contents or Contents())
    except FileError as error:
        return Listing(path, Summary(error.brief, state="unreadable"), Contents())


def _shared_out(files: Iterable[SourceFile], holders: Sequence[Listing]) -> dict[Path, list[SourceFile]]:
    """Files that the user has moved apart stay apart. New ones go to the first study."""
    shares: dict[Path, list[SourceFile]] = {}
    for file in files:
        holder = next((holder for holder in holders if source_id(file) in holder.contents.sources), holders[0])
        shares.setdefault(holder.path, []).append(file)
    return shares
