"""Data sets as ZIP files: downloading a published one, and unpacking any."""

import hashlib
import http.client
import shutil
import zipfile
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from urllib.request import urlopen

from glinet.errors import FileError, GlinetError
from glinet.files import check_room, replacing
from glinet.training.messages import Progress

MAX_UNPACKED_BYTES, MAX_FILES = 100 * 10**9, 500_000


def download(address: str, path: Path) -> Iterator[Progress]:
    try:
        with urlopen(address, timeout=60) as response, replacing(path) as scratch, scratch.open("wb") as file:
            total = int(response.headers.get("Content-Length", 0))
            while block := _read(response):
                file.write(block)
                yield Progress("Downloading", file.tell(), total)
            if file.tell() < total:
                raise http.client.HTTPException("the connection was lost")
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise GlinetError(
            f"{address} could not be downloaded ({error}). Fetch it in a browser, and give that file as the data."
        ) from error


def _read(response: http.client.HTTPResponse) -> bytes:
    try:
        return response.read(1 << 22)
    except OSError as error:  # or it would pass for the disk's
        raise http.client.HTTPException(error) from error


def unpack(archive: Path, work: Path) -> Generator[Progress, None, Path]:
    """Into a folder in `work`, unless it is there already."""
    try:
        with zipfile.ZipFile(archive) as packed:
            members = packed.infolist()
            name = hashlib.sha256(ascii([(member.filename, member.CRC) for member in members]).encode()).hexdigest()
            folder, scratch, size = work / name[:16], work / "unpacking", sum(member.file_size for member in members)
            if size > MAX_UNPACKED_BYTES or len(members) > MAX_FILES:
                raise FileError(
                    archive, f"is past the limit of {MAX_UNPACKED_BYTES // 10**9} GB or {MAX_FILES:,} files"
                )
            if not folder.exists():
                check_room(work, size)
                shutil.rmtree(scratch, ignore_errors=True)
                (scratch / archive.stem).mkdir(parents=True)
                for done, member in enumerate(members, 1):
                    packed.extract(member, scratch / archive.stem)
                    yield Progress("Unpacking", done, len(members))
                scratch.rename(folder)
    except OSError as error:
        raise FileError(archive, error) from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise FileError(archive, "is damaged, cut off or encrypted") from error
    (unpacked,) = folder.iterdir()
    return unpacked
