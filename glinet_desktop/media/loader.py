"""The one loader. It knows a file by its content, never by its name."""

import re
from collections.abc import Sequence
from enum import Enum
from pathlib import Path

from glinet.errors import FileError
from glinet_desktop.media.dicom_header import read_header, reading_dicom
from glinet_desktop.media.dicom_pixels import PixelData
from glinet_desktop.media.dicom_stills import DicomStills
from glinet_desktop.media.joined import JoinedSource
from glinet_desktop.media.source import Source
from glinet_desktop.media.still import StillSource
from glinet_desktop.media.video import VideoSource


class Kind(Enum):
    STILL = "still"
    VIDEO = "video"
    DICOM = "dicom"


class NotAPictureError(FileError):
    """The file is something else, such as a report or a viewer program."""


_SIGNATURES = [
    (Kind.DICOM, rb".{128}DICM"),
    (Kind.STILL, rb"\xff\xd8\xff|\x89PNG|BM.{12}[\x0c-\x7c]\0\0\0|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP"),
    (Kind.VIDEO, rb".{4}(ftyp(?!M4A|hei|mif1|avif)|moov|mdat|wide|free)|RIFF.{4}AVI |\x1aE\xdf\xa3|0&\xb2u|FLV\x01"),
    (Kind.VIDEO, rb"\0*\0\0\0\x01[\x09\x27\x40\x46\x47\x67\x06]|\0*\0\0\x01[\xba\xb3\xb0\x09\x67\x40]"),  # MPEG, H.26x
    (Kind.VIDEO, rb".{0,203}(G.{187}){5}|.{0,203}(G.{191}){5}|\x1f\x07\0|\x06\x0e\+4"),  # transport streams, DV, MXF
    (Kind.DICOM, rb"[\x02\x08]\0[\0-\x23]\0([A-Z]{2}|.\0\0\0)|\0\x08\0[\0-\x23][A-Z]{2}"),  # without a preamble
]
_MEDIA_SUFFIXES = re.compile(
    r"\.(jpe?g|png|bmp|tiff?|webp|heic|avif|jxl|dcm|dicom|mp4|m4v|mov|avi|mkv|webm|wmv|asf|mpe?g|vob|m2?ts|ts|dv|h26[45])",
    re.IGNORECASE,
)


def recognise(path: Path) -> Kind:
    """Judge by the first bytes. The name only decides whether an unknown file is reported as damaged."""
    try:
        if path.exists() and not path.is_file():
            raise NotAPictureError(path, "is not a regular file")
        with path.open("rb") as file:
            head = file.read(2048)
    except OSError as error:
        raise FileError(path, error) from error
    for kind, signature in _SIGNATURES:
        if re.match(signature, head, re.DOTALL):
            return kind
    if _MEDIA_SUFFIXES.fullmatch(path.suffix) and not path.name.startswith("._"):
        raise FileError(path, "is damaged, or in a format that is not supported" if head else "is empty")
    raise NotAPictureError(path, "is not a picture, video or DICOM file" if head else "is empty")


def open_source(paths: Path | Sequence[Path]) -> Source:
    """Open one file, or the parts of a split recording as one."""
    parts = [paths] if isinstance(paths, Path) else paths
    return _open_file(parts[0]) if len(parts) == 1 else JoinedSource(parts, _open_file)


def _open_file(path: Path) -> Source:
    kind = recognise(path)
    if kind is Kind.STILL:
        return StillSource(path)
    if kind is Kind.VIDEO:
        return VideoSource(path)
    header = read_header(path)
    with reading_dicom(path):
        if not header.is_picture:
            raise NotAPictureError(path, "is a DICOM file without pictures")
        if not header.is_video:
            return DicomStills(path, header)
        pixels = PixelData(path, header)
    return VideoSource(path, pixels.open, is_cut=pixels.is_cut)
