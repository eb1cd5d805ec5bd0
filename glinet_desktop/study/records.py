"""What a study holds. Suggestions are the model's and findings are the doctor's: they are separate records.

Two records that cannot both stand, such as two photos of one landmark, have the same `id`.
"""

import uuid
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from glinet_desktop.analysis.events import Event
from glinet_desktop.analysis.overlay import Point, ShapeKind, shape_lines
from glinet_desktop.analysis.results import Coverage
from glinet_desktop.analysis.scores import NO_SCORES, Scores
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.identity import Identity

TREATMENT_STARTS, TREATMENT_ENDS = TREATMENT = "Treatment starts", "Treatment ends"


class Moment(NamedTuple):
    source: int
    frame: int
    time: float


@dataclass(frozen=True)
class Details:
    identity: Identity = field(default_factory=Identity)
    endoscopist: str = ""
    values: dict[str, str] = field(default_factory=dict)
    id = "details"


@dataclass(frozen=True)
class Sensitivity:
    stop: int = 0
    """0 is the model's own threshold. Each stop up halves the odds that a frame needs to be flagged."""
    id = "sensitivity"
    LOWEST, HIGHEST = -2, 6

    def threshold(self, default: float) -> float:
        return round(default / (default + (1 - default) * 2.0**self.stop), 5)


@dataclass(frozen=True)
class Shape:
    """Drawn by the doctor, in pixels of the picture. An arrow points at its `end`."""

    kind: ShapeKind
    at: Moment
    start: Point
    end: Point

    def lines(self) -> list[list[Point]]:
        return shape_lines(self.kind, self.start, self.end)


@dataclass(frozen=True)
class Finding:
    at: Moment
    """Its picture, which is that of one of its decisions."""
    term: str = ""
    note: str = ""
    values: dict[str, str] = field(default_factory=dict)
    shapes: tuple[Shape, ...] = ()
    id: str = field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True)
class Decision:
    """The doctor's answer to an event as it stood then, or a frame that the doctor flagged without one."""

    at: Moment
    """The frame that was shown."""
    finding: str | None
    """The finding that this is a sighting of; None for "not a lesion"."""
    event: Event | None = None
    model: str = ""
    """The checksum of the model that suggested the event."""

    @property
    def frames(self) -> range:
        first, last = (self.event.first, self.event.last) if self.event else (self.at.frame, self.at.frame)
        return range(first, last + 1)

    @property
    def id(self) -> str:
        return sighting_id(self.at.source, self.frames.start, self.event)

    def covers(self, moment: Moment) -> bool:
        return moment.source == self.at.source and moment.frame in self.frames


@dataclass(frozen=True)
class Mark:
    """A point in the procedure, such as reaching the caecum."""

    at: Moment
    name: str

    @property
    def id(self) -> str:
        return f"treatment {self.at.source} {self.at.frame}" if self.name in TREATMENT else f"mark {self.name}"


@dataclass(frozen=True)
class Photo:
    at: Moment
    landmark: str = ""

    @property
    def id(self) -> str:
        return f"landmark {self.landmark}" if self.landmark else f"photo {self.at.source} {self.at.frame}"


@dataclass(frozen=True)
class Seal:
    """A signature, which freezes the study, or an amendment, which opens it until the next signature."""

    number: int
    kind: Literal["signature", "amendment"]
    reviewer: str
    time: str
    reason: str = ""

    @property
    def id(self) -> str:
        return f"seal {self.number}"


Placed = Finding | Decision | Mark | Photo
Record = Details | Sensitivity | Placed | Seal


class AuditEntry(NamedTuple):
    time: str
    reviewer: str
    action: str
    model: str


@dataclass(eq=False)
class StudySource:
    """A source with all that is known of its frames."""

    file: SourceFile
    coverage: Coverage = field(default_factory=lambda: Coverage("waiting"))
    viewed: set[int] = field(default_factory=set)
    """The frames that have been on screen."""
    scores: Scores = NO_SCORES
    """By the study's present model."""
    place: int = 0
    """In the study's order."""

    def __post_init__(self) -> None:
        self.id = source_id(self.file)

    @property
    def is_still(self) -> bool:
        return not self.file.is_video and self.coverage.frame_count <= 1


def source_id(file: SourceFile) -> int:
    """From the content, so it is the same in every study and wherever the file lies."""
    return sum(place * int(part[:15], 16) for place, part in enumerate(file.fingerprints, 1)) % 2**53


def sighting_id(source: int, first: int, event: Event | None) -> str:
    """Stays the same while an event grows, and when it is decided."""
    return f"event {source} {first} {event.label}" if event else f"flag {source} {first}"
