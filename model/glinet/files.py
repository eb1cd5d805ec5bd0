"""Whole-or-nothing writing, and checksums."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from glinet.errors import FileError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, readable by its owner only, that becomes `path` if the block ends well."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=".partial-", suffix=path.suffix)
        os.close(handle)
        try:
            yield Path(name)
            os.replace(name, path)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(path, f"cannot be written ({error.strerror or error})") from error


def check_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise FileError(folder, f"cannot be written to ({error.strerror})") from error


def check_room(folder: Path, size: int) -> None:
    check_writable(folder)
    if (free := shutil.disk_usage(folder).free) < size:
        raise FileError(folder, f"has {free / 1e9:.1f} GB free, and {size / 1e9:.1f} GB are needed")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
