"""Which frames the networks are shown, and making them ready while the networks work."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from glinet.cutout import Cutout, cut
from glinet.errors import FileError
from glinet.field import Field, find_field
from glinet_desktop.media.source import Frame, Source

_FIELD_SAMPLES = 12
_BATCH_PIXELS = 64 * 10**6  # of decoded frames; two batches are in memory at a time


class Shot(NamedTuple):
    """A frame that is ready for the networks."""

    number: int
    time: float
    cutout: Cutout


class Stretch(NamedTuple):
    shot: Shot
    frames: list[Frame]
    """The shot's own, and those that it stands for. They are decoded, in case they deserve a look too."""


class Cutter(NamedTuple):
    size: int
    steady: Field | None = None

    @classmethod
    def of(cls, source: Source, size: int) -> "Cutter":
        """A video's field is found on frames from across all of it: in any one, dark lumen may hide the edge."""
        pictures = source.samples(_FIELD_SAMPLES)
        return cls(size, find_field(*pictures) if pictures else None)

    def __call__(self, frame: Frame) -> Shot:
        """Use the steady field, unless this frame shows something outside it: processors change their layout."""
        own = find_field(frame.picture)
        field = self.steady if self.steady and self.steady.holds(own) else own
        return Shot(frame.index, frame.time, cut(frame.picture, self.size, field))


def batches(
    source: Source, start: int, cutter: Cutter, pace: Callable[[], tuple[float, int]]
) -> Generator[list[Stretch], None, None]:
    """`pace` gives the seconds that a stretch must stay under, and a batch's size. The next batch is read meanwhile."""

    def stretch(frames: list[Frame]) -> Stretch | None:
        for place, frame in enumerate(frames):
            with suppress(FileError):
                return Stretch(cutter(frame), frames[place:])
        return None

    def read() -> list[Stretch] | None:
        cutting, pixels = [], 0
        for frames in runs:
            cutting.append(cutters.submit(stretch, frames))
            pixels += len(frames) * source.width * source.height
            if len(cutting) >= pace()[1] or pixels >= _BATCH_PIXELS:
                break
        return list(filter(None, (future.result() for future in cutting))) if cutting else None

    runs = _runs(source, start, lambda: pace()[0])
    with ThreadPoolExecutor(6, "analysis cutter") as cutters, ThreadPoolExecutor(1, "analysis reader") as reader:
        upcoming = reader.submit(read)
        while (batch := upcoming.result()) is not None:
            upcoming = reader.submit(read)
            yield batch


def _runs(source: Source, start: int, longest: Callable[[], float]) -> Iterator[list[Frame]]:
    """The last frame has a run of its own, so that its score marks the end."""
    seconds, run = source.times.seconds, list[Frame]()
    for frame in source.frames(start):
        if run and (frame.index + 1 == len(seconds) or seconds[frame.index + 1] - run[0].time > longest() - 1e-4):
            yield run
            run = []
        run.append(frame)
    if run:
        yield run
