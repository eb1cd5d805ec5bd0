"""What every kind of source offers: numbered frames, with their times."""

import bisect
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from glinet.errors import FileError
from glinet.stills import Picture


@dataclass(frozen=True)
class Frame:
    index: int
    time: float
    """Seconds from the first frame."""
    render: Callable[[], Picture]

    @cached_property
    def picture(self) -> Picture:
        """As it is shown: upright RGB with square pixels."""
        return self.render()


class FrameTimes:
    """The time of each frame. A video's list grows in the background until `complete` is set."""

    def __init__(self, seconds: Iterable[float] = (), expected_duration: float = 0.0) -> None:
        self.seconds = list(seconds)
        self.expected_duration = expected_duration
        self.damage: str | None = None
        """Why frames are known to be missing."""
        self.complete = threading.Event()
        if self.seconds:
            self.complete.set()

    def __len__(self) -> int:
        return len(self.seconds)

    @property
    def duration(self) -> float:
        """The last frame's time, or the header's word for it until that is known."""
        known = self.seconds[-1] if self.seconds else 0.0
        return known if self.complete.is_set() else max(known, self.expected_duration)

    def index_at(self, time: float) -> int:
        """The frame that is on show at this time."""
        return max(bisect.bisect_right(self.seconds, time + 1e-6) - 1, 0)


class Source(ABC):
    """An open still, video or DICOM object. One thread reads it; any thread may look at `times`."""

    path: Path
    width: int
    height: int
    times: FrameTimes

    @abstractmethod
    def approach(self, index: int) -> Iterator[Frame]:
        """Yield the frames decoded on the way to `index`, and last that frame. The caller may give up early."""

    def frame(self, index: int) -> Frame:
        return deque(self.approach(index), maxlen=1)[0]

    def near(self, index: int) -> int:
        """A frame at or before `index` that is quick to reach."""
        return index

    def samples(self, count: int) -> list[Picture]:
        """About this many pictures from across the source, for finding what stays put. A short one gives none."""
        self.times.complete.wait()
        stride, pictures = len(self.times) // count, []
        spread = range(0, len(self.times), stride) if stride else ()
        for index in (near if index - (near := self.near(index)) < stride else index for index in spread):
            with suppress(FileError):
                pictures.append(self.frame(index).picture)
        return pictures

    def select(self, indices: Sequence[int]) -> Iterator[Frame]:
        """These frames, in rising order, but for those that are damaged. Read nothing else until it ends."""
        for index in indices:
            with suppress(FileError):
                yield self.frame(index)

    def frames(self, start: int = 0) -> Iterator[Frame]:
        self.times.complete.wait()
        return self.select(range(start, len(self.times)))

    def accelerate(self, hardware: str) -> None:  # noqa: B027 (only video gains)
        """From now on decode on this kind of FFmpeg device, if it is there and gives the same picture."""

    def close(self) -> None:  # noqa: B027 (most sources hold nothing open)
        pass

    def _check_index(self, index: int) -> None:
        if not 0 <= index < len(self.times):
            raise FileError(self.path, f"has no frame {index}; its frames are 0 to {len(self.times) - 1}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
