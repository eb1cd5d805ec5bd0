"""Which frames the networks are shown, and making them ready in other threads while the networks work."""

import bisect
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from itertools import islice
from threading import Event
from typing import Any, NamedTuple, Self, TypeVar

from glinet.cutout import Cutout, cut
from glinet.errors import FileError
from glinet.field import Field, find_field
from glinet_desktop.analysis.scores import INTERVAL
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.source import Frame, Source

T = TypeVar("T")
Patient = Generator[list[Any], None, T]
"""Yields empty lists until it has the answer, so that more urgent work can come between."""

_FIELD_SAMPLES = 12
_AHEAD = 2  # batches
_GLANCE, _LONGEST_PAUSE = 0.02, 1.0  # seconds


class Shot(NamedTuple):
    """A frame that is ready for the networks."""

    number: int
    time: float
    cutout: Cutout


class Cutter(NamedTuple):
    size: int
    steady: Field | None = None

    def __call__(self, frame: Frame) -> Shot:
        """Use the steady field, unless this frame shows something outside it: processors change their layout."""
        own = find_field(frame.picture)
        field = self.steady if self.steady and self.steady.holds(own) else own
        return Shot(frame.index, frame.time, cut(frame.picture, self.size, field))

    def if_sound(self, frame: Frame) -> Shot | None:
        with suppress(FileError):
            return self(frame)
        return None


def samples(seconds: Sequence[float], start: int) -> Iterator[int]:
    """As few frames as leave no `INTERVAL` unseen. The last is one of them, so that its score marks the end."""
    while start < len(seconds):
        yield start
        start = max(bisect.bisect_left(seconds, seconds[start] + INTERVAL - 1e-4) - 1, start + 1)


class Supply:
    """One source's shots. Damaged frames give none."""

    def __init__(self, file: SourceFile, size: int, go: Event | None) -> None:
        self._file, self.cutter, self._go = file, Cutter(size), go
        self._sources, self.source = ExitStack(), file.open()
        self._sources.enter_context(self.source)
        self._second: Source | None = None
        self._reader = ThreadPoolExecutor(1, "analysis reader")
        self._cutters = ThreadPoolExecutor(6, "analysis cutter")

    def prepare(self, hardware: str | None) -> Patient[None]:
        """A video's field is found on frames from across all of it: in any one, dark lumen may hide the edge."""
        while not self.source.times.complete.wait(_GLANCE):
            yield []
        if pictures := (yield from self._await(lambda: self.source.samples(_FIELD_SAMPLES))):
            self.cutter = self.cutter._replace(steady=find_field(*pictures))
        if hardware:
            self.source.accelerate(hardware)

    def batches(self, numbers: Sequence[int], size: int) -> Iterator[list[Shot]]:
        """An empty one means that the next is still on its way."""

        def read() -> list[Shot] | None:
            cutting = [self._cutters.submit(self.cutter.if_sound, frame) for frame in islice(frames, size)]
            return list(filter(None, (future.result() for future in cutting))) if cutting else None

        frames = self._giving_way(self.source.select(numbers))
        upcoming = deque(self._reader.submit(read) for _ in range(_AHEAD))
        while (batch := (yield from _awaited(upcoming.popleft()))) is not None:
            upcoming.append(self._reader.submit(read))
            yield batch

    def frames(self, numbers: range) -> Patient[dict[int, Frame]]:
        """Out of turn, with a decoder of their own."""

        def read() -> dict[int, Frame]:
            self._second = self._second or self._sources.enter_context(self._file.open())
            present = range(max(numbers.start, 0), min(numbers.stop, len(self.source.times)))
            return {frame.index: frame for frame in self._giving_way(self._second.select(present))}

        return (yield from self._await(read))

    def _giving_way(self, frames: Iterator[Frame]) -> Iterator[Frame]:
        for frame in frames:
            yield frame
            if self._go:
                self._go.wait(_LONGEST_PAUSE)

    def _await(self, work: Callable[[], T]) -> Patient[T]:
        return _awaited(self._reader.submit(work))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.shutdown(cancel_futures=True)
        self._cutters.shutdown()
        self._sources.close()


def _awaited(future: Future[T]) -> Patient[T]:
    while wait([future], _GLANCE).not_done:
        yield []
    return future.result()
