"""What a study holds. Suggestions are the model's and findings are the doctor's: they are separate records."""

import uuid
from dataclasses import dataclass, field

from glinet_desktop.analysis.events import Event
from glinet_desktop.analysis.results import Coverage, FrameScore
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.identity import Identity


def _new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Details:
    identity: Identity = field(default_factory=Identity)
    endoscopist: str = ""
    id: str = "details"


@dataclass(frozen=True)
class Finding:
    source: int
    frame: int
    time: float
    term: str = ""
    note: str = ""
    id: str = field(default_factory=_new_id)


@dataclass(frozen=True)
class Decision:
    """The doctor's answer to an event, as the event stood at that moment."""

    source: int
    event: Event
    model: str
    """The checksum of the model that suggested it."""
    finding: str | None
    """The finding that it became; None for "not a lesion"."""
    id: str = field(default_factory=_new_id)


Record = Details | Finding | Decision


@dataclass(eq=False)
class StudySource:
    """A source with all that is known of its frames."""

    id: int
    file: SourceFile
    coverage: Coverage = field(default_factory=lambda: Coverage("waiting"))
    scores: list[FrameScore] = field(default_factory=list)
    """By the study's present model, in frame order."""
    viewed: set[int] = field(default_factory=set)
    """The frames that have been on screen."""

    @property
    def is_still(self) -> bool:
        return not self.file.is_video and self.coverage.frame_count <= 1
