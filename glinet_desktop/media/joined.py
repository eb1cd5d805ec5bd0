"""The parts of a split recording, as one source."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from glinet.errors import FileError
from glinet_desktop.media.source import Frame, FrameTimes, Source


class JoinedSource(Source):
    """Frame numbers and times run on from each part to the next. One part is open at a time."""

    def __init__(self, paths: Sequence[Path], open_part: Callable[[Path], Source]) -> None:
        self.path, self._paths, self._open_part = paths[0], paths, open_part
        self._open: tuple[int, Source] | None = None
        self._hardware = ""
        self._starts: list[int] = []
        seconds: list[float] = []
        offset, damage = 0.0, None
        for path in paths:
            with open_part(path) as part:
                if not seconds:
                    self.width, self.height = part.width, part.height
                if (part.width, part.height) != (self.width, self.height):
                    raise FileError(path, f"cannot be joined to {self.path.name}: their pictures differ in size")
                part.times.complete.wait()
                self._starts.append(len(seconds))
                seconds += [round(offset + time, 6) for time in part.times.seconds]
                offset = seconds[-1] + part.times.duration / max(len(part.times) - 1, 1)
                damage = damage or (part.times.damage and f"part {len(self._starts)}: {part.times.damage}")
        self.times = FrameTimes(seconds)
        self.times.damage = damage

    def approach(self, index: int) -> Iterator[Frame]:
        self._check_index(index)
        part, first = self._part_with(index)
        return self._shifted(part.approach(index - first), first)

    def near(self, index: int) -> int:
        part, first = self._part_with(index)
        part.times.complete.wait()
        return first + part.near(index - first)

    def select(self, indices: Sequence[int]) -> Iterator[Frame]:
        for start, own in groupby(indices, lambda index: self._starts[bisect.bisect_right(self._starts, index) - 1]):
            part, _ = self._part_with(start)
            yield from self._shifted(part.select([index - start for index in own]), start)

    def accelerate(self, hardware: str) -> None:
        self.close()
        self._hardware = hardware

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None

    def _part_with(self, index: int) -> tuple[Source, int]:
        place = bisect.bisect_right(self._starts, index) - 1
        if not self._open or self._open[0] != place:
            self.close()
            self._open = place, self._open_part(self._paths[place])
            if self._hardware:
                self._open[1].accelerate(self._hardware)
        return self._open[1], self._starts[place]

    def _shifted(self, frames: Iterator[Frame], by: int) -> Iterator[Frame]:
        return (Frame(frame.index + by, self.times.seconds[frame.index + by], frame.render) for frame in frames)
