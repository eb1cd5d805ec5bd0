"""The parts of a split recording, as one source."""

import bisect
from collections.abc import Iterator, Sequence
from itertools import accumulate

from glinet.errors import FileError
from glinet_desktop.media.source import Frame, FrameTimes, Source


class JoinedSource(Source):
    """Frame numbers and times run on from each part to the next."""

    def __init__(self, parts: Sequence[Source]) -> None:
        self._parts = parts
        self.path, self.width, self.height = parts[0].path, parts[0].width, parts[0].height
        seconds: list[float] = []
        offset = 0.0
        for part in parts:
            if (part.width, part.height) != (self.width, self.height):
                raise FileError(part.path, f"cannot be joined to {self.path.name}: their pictures differ in size")
            part.times.complete.wait()
            seconds += [round(offset + time, 6) for time in part.times.seconds]
            offset = seconds[-1] + part.times.duration / max(len(part.times) - 1, 1)
        self._starts = [0, *accumulate(len(part.times) for part in parts[:-1])]
        self.times = FrameTimes(seconds)
        self.times.damage = next((f"{p.path.name}: {p.times.damage}" for p in parts if p.times.damage), None)

    def approach(self, index: int) -> Iterator[Frame]:
        self._check_index(index)
        part, first = self._part_with(index)
        return self._shifted(part.approach(index - first), first)

    def near(self, index: int) -> int:
        part, first = self._part_with(index)
        return first + part.near(index - first)

    def frames(self, start: int = 0) -> Iterator[Frame]:
        for part, first in zip(self._parts, self._starts, strict=True):
            yield from self._shifted(part.frames(max(start - first, 0)), first)

    def close(self) -> None:
        for part in self._parts:
            part.close()

    def _part_with(self, index: int) -> tuple[Source, int]:
        place = bisect.bisect_right(self._starts, index) - 1
        return self._parts[place], self._starts[place]

    def _shifted(self, frames: Iterator[Frame], by: int) -> Iterator[Frame]:
        return (Frame(frame.index + by, self.times.seconds[frame.index + by], frame.render) for frame in frames)
