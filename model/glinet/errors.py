"""Failures that a user can act on. Their text is shown as it is."""

import os
from pathlib import Path


class GlinetError(Exception):
    """Something went wrong that is no fault in the program."""


class FileError(GlinetError):
    """A file could not be used. The message names the file and the cause."""

    def __init__(self, path: os.PathLike[str] | str, cause: str | OSError) -> None:
        self.path = Path(path)
        self.cause = cause if isinstance(cause, str) else (cause.strerror or str(cause))
        super().__init__(f"{printable(path)}: {self.cause}")

    @property
    def brief(self) -> str:
        """Without the folders, whose names may be a patient's."""
        return f"{printable(self.path.name)}: {self.cause}"


def printable(path: os.PathLike[str] | str) -> str:
    """A path as text that can be shown and stored, even if its bytes are in another encoding than the system's."""
    return os.fsencode(path).decode(errors="replace")
