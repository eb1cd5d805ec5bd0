"""Finding a DICOM file's pixel data without loading it."""

import bisect
import io
import struct
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from glinet.errors import FileError
from glinet_desktop.media.dicom_header import Header

_PIXEL_DATA, _ITEM, _END = (0x7FE0, 0x0010), (0xFFFE, 0xE000), (0xFFFE, 0xE0DD)
_UNDEFINED_LENGTH = 0xFFFFFFFF


class PixelData:
    """Where the value lies and, if it is encapsulated, its fragments. These are byte ranges, not frames."""

    def __init__(self, path: Path, header: Header) -> None:
        self.path = path
        order = "<" if header.syntax.is_little_endian else ">"
        with path.open("rb") as file:
            end = file.seek(0, io.SEEK_END)
            file.seek(header.pixels_at)
            element = file.read(8)
            if len(element) < 8 or struct.unpack(f"{order}HH", element[:4]) != _PIXEL_DATA:
                raise FileError(path, "holds no picture data, or is cut off before it")
            explicit = element[4:] in (b"OB\0\0", b"OW\0\0", b"UN\0\0")  # some writers belie their transfer syntax
            self.vr = element[4:6].decode() if explicit else "OW"
            (length,) = struct.unpack(f"{order}I", file.read(4) if explicit else element[4:])
            self.start = file.tell()
            self.size = min(length, end - self.start)
            self.is_cut = self.size < length
            self.fragments = [range(self.start, self.start + self.size)]
            self.whole_fragments: list[range] = []
            if length == _UNDEFINED_LENGTH:
                self._walk_items(file, end)

    def _walk_items(self, file: BinaryIO, end: int) -> None:
        items = []
        while len(item := file.read(8)) == 8:
            *tag, length = struct.unpack("<HHI", item)
            if tuple(tag) != _ITEM:
                self.is_cut = tuple(tag) != _END
                break
            items.append(range(file.tell(), file.seek(length, io.SEEK_CUR)))
        self.whole_fragments = [item for item in items[1:] if item.stop <= end]  # the first is the offset table
        self.fragments = [range(item.start, min(item.stop, end)) for item in items[1:]]

    def open(self) -> BinaryIO:
        """The fragments as one seekable file."""
        return io.BufferedReader(_Fragments(self.path, self.fragments))


class _Fragments(io.RawIOBase):
    def __init__(self, path: Path, fragments: list[range]) -> None:
        self._file = path.open("rb", buffering=0)
        self._fragments = fragments
        self._starts = [0, *accumulate(map(len, fragments))]
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._starts[-1])[whence]
        if position < 0:
            raise ValueError("negative seek position")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        place = bisect.bisect_right(self._starts, self._position) - 1
        if place >= len(self._fragments):
            return 0
        rest = self._fragments[place][self._position - self._starts[place] :]
        self._file.seek(rest.start)
        count = self._file.readinto(memoryview(buffer)[: len(rest)]) or 0
        self._position += count
        return count

    def close(self) -> None:
        self._file.close()
        super().close()
