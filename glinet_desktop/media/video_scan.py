"""Listing a video's frames in the order shown. Frame n is the n-th frame that a straight decode gives.

Sorting the packets' timestamps gives that order hundreds of times as fast as decoding. Where the
timestamps are missing, jump back, or disagree with the decoder, the rest is listed by decoding.
"""

import heapq
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from glinet_desktop.media.container import Container, Packet

CUT_OFF = "the recording is cut off"

_CHECKED = 16  # frames at the start that are listed both ways
_REORDERING = 32  # no codec shows a frame further than this from its packet's place
_UNORDERED = ("avi", "asf", "mpegvideo", "m4v", "h264", "hevc")  # their timestamps count packets, not frames


class Entry(NamedTuple):
    """One frame's packet."""

    ordinal: int
    """Its place among the stream's packets."""
    stamp: int | None
    position: int | None
    size: int
    is_keyframe: bool

    @classmethod
    def of(cls, ordinal: int, packet: Packet) -> "Entry":
        stamp = packet.dts if packet.pts is None else packet.pts
        return cls(ordinal, stamp, packet.pos, packet.size, packet.is_keyframe)


class Scan:
    """Iterate for the entries; `damage` then says whether the file was cut off."""

    def __init__(self, for_decoding: Container, for_timestamps: Container) -> None:
        self._decoding, self._timestamps = for_decoding, for_timestamps
        self.damage: str | None = None

    def __iter__(self) -> Iterator[Entry]:
        decoded, head = self._by_decoding(), []
        for entry in islice(decoded, _CHECKED):
            head.append(entry)
            yield entry
        listed = 0
        try:
            if len(head) < _CHECKED:
                return
            for entry in self._by_timestamps(head[0]):
                if listed >= _CHECKED:
                    yield entry
                elif entry.ordinal != head[listed].ordinal:
                    raise _IrregularError
                listed += 1
        except _IrregularError:
            yield from islice(decoded, max(listed - _CHECKED, 0), None)

    def _by_decoding(self) -> Iterator[Entry]:
        waiting: dict[int, Entry] = {}
        in_packet_order: deque[int | None] = deque()

        def noted() -> Iterator[tuple[int, Packet]]:
            for ordinal, packet in self._numbered(self._decoding):
                waiting[ordinal] = Entry.of(ordinal, packet)
                in_packet_order.append(packet.dts)
                yield ordinal, packet

        for ordinal, _ in self._decoding.decode(noted()):
            if entry := waiting.pop(ordinal, None):
                stamp = in_packet_order.popleft()
                yield entry._replace(stamp=stamp) if self._decoding.format in _UNORDERED else entry

    def _by_timestamps(self, first: Entry) -> Iterator[Entry]:
        container = self._timestamps
        if first.stamp is None or (container.format in _UNORDERED and container.stream.codec_context.has_b_frames):
            raise _IrregularError
        heap: list[tuple[int, Entry]] = []
        latest = first.stamp - 1
        for ordinal, packet in self._numbered(container):
            if packet.is_discard or ordinal < first.ordinal:
                continue
            if packet.pts is not None and packet.pts < first.stamp and ordinal < first.ordinal + _CHECKED:
                continue  # it refers to a picture from before the recording began
            if packet.pts is None or packet.pts <= latest:
                raise _IrregularError
            heapq.heappush(heap, (packet.pts, Entry.of(ordinal, packet)))
            if len(heap) > _REORDERING:
                latest, entry = heapq.heappop(heap)
                yield entry
        yield from (entry for _, entry in sorted(heap))

    def _numbered(self, container: Container) -> Iterator[tuple[int, Packet]]:
        stamps = []
        for ordinal, packet in enumerate(container.packets()):
            stamps.append(packet.pts or packet.dts or 0)
            yield ordinal, packet
        if container.is_cut_off(stamps):
            self.damage = CUT_OFF


class _IrregularError(Exception):
    """The timestamps do not give the order of the frames."""
