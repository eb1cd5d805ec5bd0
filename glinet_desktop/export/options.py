"""How an export is to be made."""

from collections.abc import Callable
from dataclasses import dataclass, field

from glinet.stills import Picture
from glinet_desktop.study.records import Moment

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""
OnProgress = Callable[[str, int, int], None]
"""What is being done, how much of it is, and of how much. It may raise, to cancel."""


@dataclass
class Redaction:
    """What a person hides beyond what the anonymiser finds."""

    boxes: dict[tuple[int, ...], list[Box]] = field(default_factory=dict)
    """By the pictures' shape: a processor writes its text at the same place in all of them."""
    dropped: set[Moment] = field(default_factory=set)
    approved: frozenset[Moment] | None = None
    """The pictures that were in the preview when it was approved. No other goes into the report."""

    def __call__(self, picture: Picture) -> Picture:
        picture = picture.copy()
        for left, top, right, bottom in self.boxes.get(picture.shape, ()):
            picture[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)] = 0
        return picture


@dataclass(frozen=True)
class Options:
    overlay: bool = True
    """Whether the model's outline and the doctor's drawings are shown, beside the original."""
    redaction: Redaction | None = None
    """With one, the export is anonymous."""
    on_progress: OnProgress = lambda *_: None

    @property
    def is_anonymous(self) -> bool:
        return self.redaction is not None
