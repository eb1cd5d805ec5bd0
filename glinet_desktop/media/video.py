"""A video as a source: any frame, exactly, whatever was read before."""

import bisect
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import av
import cv2
from av.codec.hwaccel import hwdevices_available
from av.video.frame import VideoFrame

from glinet.errors import FileError
from glinet.stills import Picture
from glinet_desktop.media.container import Container, Opener, Packet
from glinet_desktop.media.frame_table import FrameTable, Keyframe
from glinet_desktop.media.source import Frame, Source
from glinet_desktop.media.video_picture import Renderer
from glinet_desktop.media.video_scan import CUT_OFF, Entry

_RECENT_BYTES = 70 * 10**6  # decoded frames kept, so that stepping back seldom decodes again
_WORTH_A_SEEK = 32  # frames; a seek throws away what the decoder's threads have begun
_SAME_PICTURE = 2  # of 255, on average: hardware lays out the colours differently


class _Decoded(NamedTuple):
    number: int
    neighbours: tuple[VideoFrame, VideoFrame, VideoFrame]
    """The frame between those before and after it, which deinterlacing needs."""


class VideoSource(Source):
    times: FrameTable

    def __init__(self, path: Path, opener: Opener | None = None, *, is_cut: bool = False) -> None:
        """Video wrapped in another file comes with an `opener` for its bytes, and may be known to be cut off."""
        self.path = path
        self._opener: Opener = opener or (lambda: path.open("rb"))
        try:
            status = path.stat()
        except OSError as error:
            raise FileError(path, error) from error
        self._container = Container(path, self._opener)
        self._hardware: str | None = None
        self._selected: Sequence[int] | None = None
        version = (path.absolute(), status.st_ino, status.st_size, status.st_mtime_ns)
        self.times = FrameTable.acquire(version, path, self._opener, self._container.promised_duration)
        self._upcoming = self._decoded(enumerate(self._container.packets()), 0)
        if is_cut:
            self.times.damage = CUT_OFF
        first = next(self._upcoming, None)
        if first is None:
            self.close()
            raise FileError(path, "is damaged: none of its frames can be decoded")
        frame = first.neighbours[1]
        self._renderer = Renderer(frame, float(self._container.stream.sample_aspect_ratio or 1))
        self.width, self.height = self._renderer.width, self._renderer.height
        self._interlaced = frame.interlaced_frame
        capacity = _RECENT_BYTES // sum(plane.buffer_size for plane in frame.planes)
        self._recent = deque([first], maxlen=min(max(capacity, 2), 250))

    def approach(self, index: int) -> Iterator[Frame]:
        self.times.wait_for(index)
        self._check_index(index)
        for decoded in self._towards(index):
            if decoded.number > index:
                break
            yield self._frame(decoded)
            if decoded.number == index:
                return
        raise FileError(self.path, f"frame {index} is damaged")

    def near(self, index: int) -> int:
        keyframes = self.times.keyframes_before(index, 1)
        return min(keyframes[0].number + self._interlaced, index) if keyframes else 0

    def select(self, indices: Sequence[int]) -> Iterator[Frame]:
        """Of the other frames, only those that these are built on are decoded."""
        self._selected = None if self._interlaced else indices
        self._recent = deque(maxlen=4)  # this reader does not step back
        yield from super().select(indices)
        self._selected = None
        self._recent.clear()

    def accelerate(self, hardware: str) -> None:
        if self._interlaced or hardware not in hwdevices_available():
            return
        with suppress(FileError):
            expected = self.frame(0).picture
            self._start_again(hardware)
            if cv2.absdiff(self.frame(0).picture, expected).mean() < _SAME_PICTURE:
                return
        self._start_again(None)

    def close(self) -> None:
        self._container.close()
        self.times.release()

    def _frame(self, decoded: _Decoded) -> Frame:
        return Frame(decoded.number, self.times.seconds[decoded.number], partial(self._render, decoded))

    def _render(self, decoded: _Decoded) -> Picture:
        try:
            return self._renderer(*decoded.neighbours)
        except av.FFmpegError as error:
            raise FileError(self.path, f"frame {decoded.number} is damaged") from error

    def _towards(self, index: int) -> Iterator[_Decoded]:
        """The frames in order, from the cheapest place at or before `index`."""
        needed = max(index - 1, 0) if self._interlaced else index
        keyframes = self.times.keyframes_before(needed, 3)
        start = keyframes[0].number if keyframes else 0
        patience = _WORTH_A_SEEK if self._selected else 1
        if self._recent and self._recent[0].number <= needed and start <= self._recent[-1].number + patience:
            yield from [decoded for decoded in self._recent if decoded.number >= index]
        else:
            self._recent.clear()
            self._upcoming = self._restarted(keyframes, needed)
        for decoded in self._upcoming:
            self._recent.append(decoded)
            yield decoded

    def _restarted(self, keyframes: list[Keyframe], index: int) -> Iterator[_Decoded]:
        """Decode from the first of these keyframes that works, or else from the very start."""
        for keyframe in keyframes:
            if keyframe.number and (packets := self._packets_from(keyframe.entry)):
                upcoming = self._decoded(packets, keyframe.number)
                first = next(upcoming, None)
                if first and first.number <= index:
                    return chain([first], upcoming)
        return self._reopened()

    def _packets_from(self, entry: Entry) -> Iterator[tuple[int, Packet]] | None:
        """Seeking is inexact in many formats: look for the very packet, and go further back if it is past."""
        assert entry.position is not None
        second = round(1 / (self._container.stream.time_base or 1))
        for back in (0, 1, 8):
            try:
                stamp = None if entry.stamp is None else entry.stamp - back * second
                self._container.seek(max(entry.position - (back << 18), 0), stamp)
            except (av.FFmpegError, OverflowError):
                continue
            packets = self._container.packets()
            for packet in packets:
                if packet.is_keyframe and (packet.pos, packet.size) == (entry.position, entry.size):
                    return enumerate(chain([packet], packets), entry.ordinal)
                if packet.pos is not None and packet.pos > entry.position:
                    break
        return None

    def _start_again(self, hardware: str | None) -> None:
        self._hardware = hardware
        self._upcoming = self._reopened()
        self._recent.clear()

    def _reopened(self) -> Iterator[_Decoded]:
        container, self._container = self._container, Container(self.path, self._opener, self._hardware)
        container.close()
        return self._decoded(enumerate(self._container.packets()), 0)

    def _is_wanted(self, ordinal: int) -> bool:
        if not (selected := self._selected) or (number := self.times.number_of(ordinal)) is None:
            return True
        return selected[min(bisect.bisect_left(selected, number), len(selected) - 1)] == number

    def _decoded(self, packets: Iterator[tuple[int, Packet]], start: int) -> Iterator[_Decoded]:
        """Number the frames from `start` on. An interlaced frame waits for the one after it."""
        latest, before = start - 1, None
        held: _Decoded | None = None
        for ordinal, frame in self._container.decode(packets, self._is_wanted):
            number = self.times.number_of(ordinal)
            if number is None or number <= latest:
                continue
            if held:
                yield held._replace(neighbours=(*held.neighbours[:2], frame))
            held = _Decoded(number, (before or frame, frame, frame))
            if not frame.interlaced_frame:
                yield held
                held = None
            latest, before = number, frame
        if held:
            yield held
