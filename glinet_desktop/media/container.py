"""Opening video containers so that they can reach nothing but their own bytes."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeAlias

import av
from av.codec.hwaccel import HWAccel
from av.video.frame import VideoFrame

from glinet.errors import FileError
from glinet.stills import MAX_PIXELS, check_size

Opener = Callable[[], BinaryIO]
Packet: TypeAlias = "av.Packet[Any]"

_BYTE_STREAMS = ("mpegts", "mpeg", "mpegvideo", "h264", "hevc", "m4v")  # they have no index, and resync anywhere
_TIMED_AS_A_WHOLE = ("matroska", "asf")  # their duration is that of the longest stream, which may be the sound
_SKIPPING = ("h264", "mpeg2video")  # in HEVC, a "non-reference" frame may be built on by a higher layer
_FORMATS = ",".join(("mov", "avi", "matroska", "asf", "dv", "mxf", "flv", *_BYTE_STREAMS))


class Container:
    """The first video stream of a file. Playlists, and references to other files or addresses, are refused."""

    def __init__(self, path: Path, opener: Opener, hardware: str | None = None) -> None:
        try:
            self._file = opener()
        except OSError as error:
            raise FileError(path, error) from error
        try:
            self._av = av.open(
                _Nameless(self._file),
                "r",
                container_options={"protocol_whitelist": "none", "format_whitelist": _FORMATS},
                buffer_size=1 << 18,
                hwaccel=HWAccel(hardware) if hardware else None,
            )
        except (av.FFmpegError, OSError, ValueError, RuntimeError) as error:
            self._file.close()
            raise FileError(path, "is damaged, cut off before its index, or no supported video") from error
        try:
            self.stream = self._video_stream(path)
        except FileError:
            self.close()
            raise
        self.format = self._av.format.name.split(",")[0]
        self._broke_off = False
        self._furthest: dict[int, tuple[int, av.AVRational]] = {}  # by stream

    def _video_stream(self, path: Path) -> av.VideoStream:
        streams = [s for s in self._av.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        if not streams:
            raise FileError(path, "holds no video")
        decoder = streams[0].codec_context
        if decoder is None:
            raise FileError(path, "uses a video codec that is not supported")
        check_size(path, decoder.width, decoder.height)
        decoder.options = {"max_pixels": str(MAX_PIXELS)}
        decoder.thread_type = "AUTO"
        return streams[0]

    @property
    def promised_duration(self) -> float:
        """Of the video, by the header; of the whole file if it says no more; 0 if it says nothing."""
        if self.stream.duration and self.stream.time_base:
            return float(self.stream.duration * self.stream.time_base)
        return (self._av.duration or 0) / av.time_base

    def packets(self) -> Iterator[Packet]:
        """The video's packets, less a last one that the end of the file cuts short."""
        held = None
        try:
            for packet in self._av.demux() if self.format in _TIMED_AS_A_WHOLE else self._av.demux(self.stream):
                if packet.pts is not None:
                    self._furthest[packet.stream_index] = packet.pts, packet.time_base
                if packet.size and packet.stream_index == self.stream.index:
                    if held is not None:
                        yield held
                    held = packet
        except (av.FFmpegError, OSError, IndexError):  # IndexError: a damaged header announced a new stream
            self._broke_off = True
        if held is not None and held.is_corrupt:
            self._broke_off = True
        elif held is not None:
            yield held

    def is_cut_off(self, stamps: Sequence[int]) -> bool:
        """After reading all packets, which had these timestamps: whether the file holds less than it promises."""
        if self._broke_off or not stamps:
            return self._broke_off
        if self.format == "mpegts":
            size = self._file.seek(0, io.SEEK_END)
            return all(size % packet_size for packet_size in (188, 192, 204))
        if self.format in _TIMED_AS_A_WHOLE:
            reached = max((stamp * tick for stamp, tick in self._furthest.values()), default=0)
            return self.promised_duration - reached > 1
        span = max(stamps) - min(stamps)
        if self.format == "avi":  # its header counts ticks, among them those of dropped frames
            return self.stream.frames > span + 2 * span / len(stamps) + 1
        missing = self.promised_duration - float(span * (self.stream.time_base or 0))
        # An edit list may leave frames unread, but then it also promises less time.
        return self.stream.frames > len(stamps) and missing > 1.5 * self.promised_duration / len(stamps)

    def seek(self, position: int, stamp: int | None) -> None:
        """Go to or before a packet, known by both its place in the file and its timestamp."""
        if self.format in _BYTE_STREAMS or stamp is None:
            self._av.seek(position, unsupported_byte_offset=True)
        else:
            self._av.seek(stamp, stream=self.stream)

    def decode(
        self, numbered: Iterable[tuple[int, Packet]], is_wanted: Callable[[int], bool] = lambda _: True
    ) -> Iterator[tuple[int, VideoFrame]]:
        """Yield each frame with the number of the packet that it came from. Damaged packets give none, and unwanted
        ones may give none."""
        decoder = self.stream.codec_context
        for number, packet in numbered:
            wanted = is_wanted(number)
            if decoder.name in _SKIPPING:
                decoder.skip_frame = "DEFAULT" if wanted else "NONREF"
            if wanted or not decoder.codec.intra_only:
                packet.pts = packet.dts = number  # the decoder passes this through its reordering
                yield from self._decode(packet)
        yield from self._decode(None)

    def _decode(self, packet: "Packet | None") -> list[tuple[int, VideoFrame]]:
        try:
            return [(frame.pts, frame) for frame in self.stream.codec_context.decode(packet) if frame.pts is not None]
        except av.FFmpegError:
            return []

    def close(self) -> None:
        self._av.close()
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Nameless:
    """A file without its name, so that FFmpeg judges it by content alone."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError):  # a damaged index points outside the file
            return -1
