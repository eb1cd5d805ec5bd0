"""A JPEG, PNG, BMP, TIFF or WebP file as a source of one frame."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PIL import ExifTags, Image

from glinet.stills import FORMATS, read_still
from glinet_desktop.media.source import Frame, FrameTimes, Source


class StillSource(Source):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._picture = read_still(path)
        self.height, self.width = self._picture.shape[:2]
        self.times = FrameTimes([0.0])
        if _has_more_pages(path):
            self.times.damage = "it holds several pictures, of which only the first is read"

    def approach(self, index: int) -> Iterator[Frame]:
        self._check_index(index)
        yield Frame(0, 0.0, lambda: self._picture)


def _has_more_pages(path: Path) -> bool:
    """A camera's JPEG often holds a preview as a second picture; that is no page."""
    with suppress(Exception), Image.open(path, formats=FORMATS) as image:
        return image.format != "MPO" and getattr(image, "is_animated", False)
    return False


def capture_time(path: Path) -> datetime | None:
    """When the picture was taken, by its EXIF. The file's own dates only tell when it was copied."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            exif = Image.Image.getexif(image)  # PNG's own version decodes the whole picture to look for it
            text = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal) or exif[ExifTags.Base.DateTime]
        return datetime.strptime(text.strip("\0 "), "%Y:%m:%d %H:%M:%S")
    except Exception:  # no date, or a damaged header, which reading the picture will report
        return None
