"""A study keeps a copy of each finding's frame, so that its report survives a moved recording."""

import io
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from glinet.stills import Picture
from glinet_desktop.media.discovery import SourceFile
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


def read_frame(file: SourceFile, frame: int, copy: bytes | None = None) -> Picture:
    """The study's copy if there is one, else the frame from its source."""
    if copy:
        return np.asarray(Image.open(io.BytesIO(copy), formats=["PNG"]))
    with file.open() as source:
        return source.frame(frame).picture


def missing_copies(study: Study) -> list[tuple[StudySource, int]]:
    wanted = {(finding.source, finding.frame) for finding in study.findings}
    return [(study.sources[source], frame) for source, frame in sorted(wanted - study.store.pictured_frames())]
