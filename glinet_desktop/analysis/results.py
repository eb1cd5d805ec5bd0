"""What analysis says of one frame."""

import math
from pathlib import Path
from typing import Literal, NamedTuple

from glinet.errors import FileError
from glinet.prediction import Attention, Judgement
from glinet_desktop.media.source import FrameTimes


class FrameScore(NamedTuple):
    number: int
    time: float
    judgement: Judgement


class FrameResult(NamedTuple):
    score: FrameScore
    attention: Attention


class Coverage(NamedTuple):
    """What became of a source."""

    status: Literal["waiting", "ok", "incomplete", "skipped", "failed"]
    message: str | None = None
    width: int = 0
    height: int = 0
    frame_count: int = 0
    duration: float = 0.0

    @classmethod
    def of(cls, path: Path, width: int, height: int, times: FrameTimes) -> "Coverage":
        """Of a source whose frames have been listed, but not all analysed."""
        message = times.damage and FileError(path, times.damage).brief
        return cls("waiting", message, width, height, len(times), times.duration)

    @property
    def frame_seconds(self) -> float:
        """How long a frame is on show; a still for ever."""
        return self.duration / (self.frame_count - 1) if self.frame_count > 1 else math.inf
