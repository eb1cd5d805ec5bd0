"""Walking files, folders and discs to find what can be opened."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice
from pathlib import Path
from stat import S_ISDIR, S_ISLNK

from natsort import natsorted, ns

from glinet.errors import FileError, printable
from glinet_desktop.media import dicom_header, still
from glinet_desktop.media.identity import Identity
from glinet_desktop.media.loader import Kind, NotAPictureError, open_source, recognise
from glinet_desktop.media.source import Source

MAX_FILES = 100_000
_STRIPES, _STRIPE_BYTES = 64, 1 << 18  # a file larger than these together is sampled


@dataclass(frozen=True)
class SourceFile:
    """A file that looks like a picture or a recording, or the parts of one recording. Nothing is decoded yet."""

    paths: tuple[Path, ...]
    fingerprints: tuple[str, ...]
    is_video: bool
    identity: Identity = field(default_factory=Identity)
    captured: datetime | None = None
    place: tuple[int, ...] = ()
    """DICOM's series and instance numbers."""
    filing: tuple[tuple[str, str], ...] = ()
    """DICOM's patient and study attributes, by keyword."""

    @property
    def path(self) -> Path:
        return self.paths[0]

    @property
    def name(self) -> str:
        name = printable(self.path.name)
        return name if len(self.paths) == 1 else f"{name} ({len(self.paths)} parts)"

    def open(self) -> Source:
        """Open it, if it is still what was found: a recorder may have put another patient under the same name."""
        for path, expected in zip(self.paths, self.fingerprints, strict=True):
            if fingerprint(path) != expected:
                raise FileError(path, "has been changed or replaced since it was added to the study")
        return open_source(self.paths)


def discover(paths: Iterable[Path]) -> Iterator[SourceFile | FileError]:
    """Yield each file once, in natural order. Other files in a folder come as `NotAPictureError`."""
    seen: set[str] = set()
    pool = ThreadPoolExecutor(2, "discovery")  # one hashes while the other parses; more only wait for each other
    try:
        for root in paths:
            items = list(islice(_walk(root, seen), MAX_FILES + 1))
            if len(items) > MAX_FILES:
                yield FileError(root, f"holds more than {MAX_FILES:,} files; choose a smaller folder")
            else:
                for chunk in pool.map(
                    partial(_examine_all, root), (items[i : i + 32] for i in range(0, len(items), 32))
                ):
                    yield from chunk
    finally:
        pool.shutdown(cancel_futures=True)


def _examine_all(root: Path, items: list[Path | FileError]) -> list[SourceFile | FileError]:
    found: list[SourceFile | FileError] = []
    for item in items:
        try:
            found.append(item if isinstance(item, FileError) else examine(item))
        except NotAPictureError as error:
            found.append(FileError(root, error.cause) if item == root else error)  # asked for by name, so a failure
        except FileError as error:
            found.append(error)
    return found


def examine(path: Path) -> SourceFile:
    kind = recognise(path)
    if kind is not Kind.DICOM:
        captured = still.capture_time(path) if kind is Kind.STILL else None
        return SourceFile((path,), (fingerprint(path),), kind is Kind.VIDEO, captured=captured)
    header = dicom_header.read_header(path)
    with dicom_header.reading_dicom(path):
        if not header.is_picture:
            raise NotAPictureError(path, "is a DICOM file without pictures")
        return SourceFile(
            (path,),
            (fingerprint(path),),
            header.is_video,
            dicom_header.identity_of(header.dataset),
            dicom_header.capture_time(header.dataset),
            dicom_header.place_in_study(header.dataset),
            dicom_header.filing_of(header.dataset),
        )


def join_parts(parts: Sequence[SourceFile]) -> SourceFile:
    """Make one recording of these, in this order."""
    for part in parts:
        if not part.is_video:
            raise FileError(part.path, "is not a video, so it cannot be part of a recording")
        if any(part.identity.contradicts(other.identity) for other in parts):
            raise FileError(part.path, "belongs to another patient than the other parts")
    return replace(
        parts[0], paths=tuple(part.path for part in parts), fingerprints=tuple(part.fingerprints[0] for part in parts)
    )


def fingerprint(path: Path) -> str:
    """Identify a file by its content: recorders reuse names."""
    try:
        with path.open("rb") as file:
            size = file.seek(0, 2)
            digest = hashlib.sha256(b"%d " % size)
            sampled = (stripe * (size - _STRIPE_BYTES) // (_STRIPES - 1) for stripe in range(_STRIPES))
            for offset in sampled if size > _STRIPES * _STRIPE_BYTES else range(0, size, _STRIPE_BYTES):
                file.seek(offset)
                digest.update(file.read(_STRIPE_BYTES))
    except OSError as error:
        raise FileError(path, error) from error
    return digest.hexdigest()


def _walk(path: Path, seen: set[str], within: str = "") -> Iterator[Path | FileError]:
    """`within` is the real path of its folder."""
    try:
        status = path.lstat()
        is_link = S_ISLNK(status.st_mode)
        real = f"{within}{os.sep}{path.name}" if within and not is_link else str(path.resolve(strict=True))
        if real in seen:  # named twice, or a link that leads back
            return
        seen.add(real)
        if not (path.is_dir() if is_link else S_ISDIR(status.st_mode)):
            yield path
            return
        children = natsorted(path.iterdir(), key=lambda child: child.name, alg=ns.PATH | ns.IGNORECASE)
    except OSError as error:
        yield FileError(path, error)
    except RuntimeError:
        yield FileError(path, "is a link that leads to itself")
    else:
        for child in children:
            yield from _walk(child, seen, real)
