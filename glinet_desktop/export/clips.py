"""A finding's stretch of video, encoded anew as MP4. Nothing else of the source goes along: no sound, no tags."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av

from glinet.errors import FileError
from glinet_desktop.export.figures import Figure, Figures
from glinet_desktop.export.options import Options
from glinet_desktop.study.agenda import Item
from glinet_desktop.study.records import Moment

LEAD, REACH = 1.0, 15.0
"""Seconds before and after the event, and the most on either side of the finding's picture."""
_TICK = Fraction(1, 1000)


def clip_span(item: Item) -> tuple[float, float]:
    time = item.at.time
    start, end = (item.event.start, item.event.end) if item.event else (time - LEAD, time + LEAD)
    return max(start - LEAD, time - REACH, 0), min(end + LEAD, time + REACH)


def write_clip(item: Item, figures: Figures, options: Options, path: Path) -> None:
    frames = _frames(item, figures, options)
    if not (first := next(frames, None)):
        raise FileError(item.source.file.path, "is damaged: no frame of the finding can be decoded")
    try:
        with av.open(str(path), "w", format="mp4", options={"movflags": "+faststart"}) as container:
            rate = round(1 / max(item.source.coverage.frame_seconds, 1e-2)) or 25
            stream = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
            encoder = stream.codec_context
            encoder.height, encoder.width = (max(side - side % 2, 2) for side in first.picture.shape[:2])
            encoder.pix_fmt, encoder.time_base = "yuv420p", _TICK
            encoder.colorspace = av.video.reformatter.Colorspace.ITU601  # as frames are converted
            stamp = -1
            for figure in chain([first], frames):
                frame = av.VideoFrame.from_ndarray(figure.marked()[: encoder.height, : encoder.width].copy(), "rgb24")
                frame.pts = stamp = max(round((figure.at.time - first.at.time) / _TICK), stamp + 1)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    except av.FFmpegError as error:
        raise FileError(path, f"cannot be written ({error.strerror})") from error


def _frames(item: Item, figures: Figures, options: Options) -> Iterator[Figure]:
    (start, end), source = clip_span(item), figures.reader.source(item.source.file)
    source.times.complete.wait()
    first, last = source.times.index_at(start), source.times.index_at(end)
    for frame in source.select(range(first, last + 1)):
        options.on_progress("Writing a clip", frame.index - first, last - first + 1)
        at = Moment(item.source.id, frame.index, frame.time)
        if figures.may_show(item.source, at):
            yield figures.of(frame.picture, at, item, moving=True)
