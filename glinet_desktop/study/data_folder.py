"""Where the app keeps studies and settings, and how the settings that users may edit are read."""

import os
import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec
from platformdirs import user_data_path

from glinet.errors import FileError

T = TypeVar("T")


def data_folder() -> Path:
    return Path(os.environ.get("GLINET_HOME") or user_data_path("glinet", appauthor=False)).absolute()


def read_toml(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), kind)
    except OSError as error:
        raise FileError(path, error) from error
    except (ValueError, msgspec.ValidationError) as error:
        raise FileError(path, f"is not valid ({error})") from error
