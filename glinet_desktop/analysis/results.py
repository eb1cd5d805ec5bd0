"""What analysis says of one frame."""

from typing import Literal, NamedTuple

from glinet.prediction import Attention, Judgement


class FrameScore(NamedTuple):
    """Small enough to keep in memory for every frame of a study."""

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
