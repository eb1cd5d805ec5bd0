"""A study keeps a copy of each frame that was decided on, drawn on or photographed: they survive a moved recording."""

import io
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from glinet.stills import Picture
from glinet_desktop.media.reader import Reader
from glinet_desktop.study.records import Decision, Photo, StudySource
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


def read_frame(study: Path, source: StudySource, frame: int, reader: Reader) -> Picture:
    """The study's copy if it has one, else from the source. Any thread may call this, with a reader of its own."""
    with closing(Store(study)) as store:
        copy = store.picture(source.id, frame)
    return from_png(copy) if copy else reader.source(source.file).frame(frame).picture


def missing_copies(study: Study) -> list[tuple[StudySource, int]]:
    moments = [*(d.at for d in study.all(Decision)), *(photo.at for photo in study.all(Photo))]
    wanted = {at[:2] for at in moments + [shape.at for finding in study.findings for shape in finding.shapes]}
    return [(study.source(source), frame) for source, frame in sorted(wanted - study.store.pictured_frames())]
