"""From a decoded video frame to the picture shown: deinterlaced, in its own colours, square and upright."""

import threading

import av.filter
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Colorspace, Interpolation, VideoReformatter

from glinet.stills import Picture

_UNTAGGED = 2  # FFmpeg's AVCOL_SPC_UNSPECIFIED


class Renderer:
    """Gives every frame the shown size of the first, even if the recorder changed size on the way."""

    def __init__(self, first: VideoFrame, pixel_aspect: float) -> None:
        stretch = pixel_aspect if 1 / 4 <= pixel_aspect <= 4 else 1
        self._size = max(round(first.width * stretch), 1), first.height
        self._turns = round(first.rotation / 90) % 4
        self._reformatter, self._lock = VideoReformatter(), threading.Lock()
        self.width, self.height = self._size[:: -1 if self._turns % 2 else 1]

    def __call__(self, before: VideoFrame, frame: VideoFrame, after: VideoFrame) -> Picture:
        untagged_hd = frame.colorspace == _UNTAGGED and frame.height >= 720 and not frame.format.is_rgb
        with self._lock:
            converted = self._reformatter.reformat(
                _deinterlaced(before, frame, after) if frame.interlaced_frame else frame,
                *self._size,
                format="rgb24",
                src_colorspace=Colorspace.ITU709 if untagged_hd else None,
                src_color_range=frame.color_range,
                interpolation=Interpolation.BICUBIC,
            )
        return np.ascontiguousarray(np.rot90(converted.to_ndarray(), self._turns), np.uint8)


def _deinterlaced(before: VideoFrame, frame: VideoFrame, after: VideoFrame) -> VideoFrame:
    """A filter of its own for each frame, so that the result does not depend on the way there."""
    shape = (frame.width, frame.height, frame.format.name)
    graph = av.filter.Graph()
    source = graph.add(
        "buffer",
        f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/25"
        f":colorspace={frame.colorspace}:range={frame.color_range}",
    )
    graph.link_nodes(source, graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")).configure()
    for neighbour in (before, frame, after):
        graph.vpush(neighbour if (neighbour.width, neighbour.height, neighbour.format.name) == shape else frame)
    graph.vpull()
    return graph.vpull()
