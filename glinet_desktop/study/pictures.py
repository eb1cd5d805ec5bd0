"""A study keeps a copy of each finding's frame, so that its report survives a moved recording."""

import io
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from glinet.errors import FileError
from glinet.stills import Picture
from glinet_desktop.study.records import StudySource
from glinet_desktop.study.store import Store
from glinet_desktop.study.study import Study


def png(picture: Picture) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(picture).save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def keep_copy(study: Path, source: int, frame: int, picture: Picture) -> None:
    """This has its own connection, so any thread may call it."""
    encoded = png(picture)
    with closing(Store(study)) as store, store.transaction():
        store.put_picture(source, frame, encoded)


def from_png(encoded: bytes) -> Picture:
    return np.asarray(Image.open(io.BytesIO(encoded), formats=["PNG"]))


def read_frame(study: Path, source: StudySource, frame: int) -> Picture:
    """From the source, or from the study's copy if the source has gone. Any thread may call this."""
    try:
        with source.file.open() as opened:
            return opened.frame(frame).picture
    except FileError:
        with closing(Store(study)) as store:
            if copy := store.picture(source.id, frame):
                return from_png(copy)
        raise


def missing_copies(study: Study) -> list[tuple[StudySource, int]]:
    wanted = {(finding.source, finding.frame) for finding in study.findings}
    return [(study.sources[source], frame) for source, frame in sorted(wanted - study.store.pictured_frames())]
