"""Single frames as PNG files, without any of the source's metadata."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from glinet.errors import FileError
from glinet.files import replacing
from glinet_desktop.export.anonymise import SAMPLES, Anonymiser
from glinet_desktop.media.loader import open_source
from glinet_desktop.study.pictures import png


def write_frames(path: Path, indices: Iterable[int], folder: Path, *, anonymise: bool) -> Iterator[FileError]:
    """Write `<index>.png` for each, and yield why any could not be."""
    with open_source(path) as source:
        anonymiser = Anonymiser(source.samples(SAMPLES)) if anonymise else None
        for index in sorted(set(indices)):
            try:
                picture = source.frame(index).picture
                with replacing(folder / f"{index}.png") as scratch:
                    scratch.write_bytes(png(anonymiser(picture) if anonymiser else picture))
            except FileError as error:
                yield error
