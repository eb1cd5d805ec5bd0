"""A video's frame numbers, times and keyframes: built once in the background, shared by all its readers."""

import bisect
import threading
from collections.abc import Hashable
from pathlib import Path
from typing import ClassVar, NamedTuple

from glinet.errors import FileError
from glinet_desktop.media.container import Container, Opener
from glinet_desktop.media.source import FrameTimes
from glinet_desktop.media.video_scan import Entry, Scan

MAX_FRAMES = 2_000_000
_KEPT = 8  # finished tables that stay in memory without a reader


class Keyframe(NamedTuple):
    number: int
    entry: Entry


class FrameTable(FrameTimes):
    _shared: ClassVar[dict[Hashable, "FrameTable"]] = {}
    _shared_lock = threading.Lock()

    def __init__(self, path: Path, opener: Opener, expected_duration: float) -> None:
        super().__init__(expected_duration=expected_duration)
        self._numbers: dict[int, int] = {}  # by packet ordinal
        self._keyframes: list[Keyframe] = []
        self._furthest = -1
        self._readers = 0
        self._abandoned = False
        self._thread = threading.Thread(target=self._build, args=(path, opener), name="frame table", daemon=True)

    @classmethod
    def acquire(cls, version: Hashable, path: Path, opener: Opener, expected_duration: float) -> "FrameTable":
        """Return the table of this version of a file; `release` it afterwards."""
        with cls._shared_lock:
            table = cls._shared.pop(version, None)
            if table is None or table._abandoned:
                table = cls(path, opener, expected_duration)
                table._thread.start()
            for idle in [key for key, other in cls._shared.items() if not other._readers][:-_KEPT]:
                del cls._shared[idle]
            cls._shared[version] = table
            table._readers += 1
            return table

    def release(self) -> None:
        with self._shared_lock:
            self._readers -= 1
            self._abandoned |= not self._readers and not self.complete.is_set()
        if self._abandoned:
            self._thread.join()

    def wait_for(self, number: int) -> None:
        """Block until this frame is listed, or all are."""
        while len(self) <= number and not self.complete.wait(0.002):
            pass

    def number_of(self, ordinal: int) -> int | None:
        """The frame that a packet holds, if any."""
        while ordinal not in self._numbers and self._furthest < ordinal + 64 and not self.complete.wait(0.002):
            pass
        return self._numbers.get(ordinal)

    def keyframes_before(self, number: int, count: int) -> list[Keyframe]:
        """The nearest keyframes at or before a frame, nearest first."""
        end = bisect.bisect_right(self._keyframes, number, key=lambda keyframe: keyframe.number)
        return self._keyframes[max(end - count, 0) : end][::-1]

    def _build(self, path: Path, opener: Opener) -> None:
        try:
            with Container(path, opener) as decoding, Container(path, opener) as timestamps:
                self._list(Scan(decoding, timestamps), decoding)
        except FileError as error:
            self.damage, self._abandoned = error.cause, True
        except Exception:
            self.damage = "its frames could not all be listed"
            raise
        finally:
            self.complete.set()

    def _list(self, scan: Scan, container: Container) -> None:
        tick = float(container.stream.time_base or 0)
        usual_step = 1 / float(container.stream.guessed_rate or 25)
        time, previous = 0.0, None
        for number, entry in enumerate(scan):
            if self._abandoned:
                return
            if number == MAX_FRAMES:
                self.damage = f"only the first {MAX_FRAMES:,} frames are read"
                return
            if number:
                step = (entry.stamp - previous) * tick if entry.stamp is not None and previous is not None else 0
                time += step if step > 0 else usual_step
            previous = entry.stamp
            taken = self._keyframes[-1].entry.position if self._keyframes else None
            if entry.is_keyframe and entry.position not in (None, taken):  # in WMV, small frames share a position
                self._keyframes.append(Keyframe(number, entry))
            self.seconds.append(round(time, 6))
            self._numbers[entry.ordinal] = number
            self._furthest = max(self._furthest, entry.ordinal)
        if scan.damage:
            self.damage = scan.damage
