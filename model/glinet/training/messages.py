"""What a training run tells its caller. Plain data: reading it needs no torch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    done: int
    total: int
    loss: float | None = None
    accuracy: float | None = None
    """On this step's batch."""
    seconds_left: float = 0.0


@dataclass(frozen=True)
class Plan:
    counts: dict[str, tuple[int, int, int]]
    """Each class's pictures for training, validation and test."""
    normal: tuple[str, ...]
    kept: tuple[str, ...]
    """The base model's classes that the data lacks. They are rehearsed."""
    refusal: str = ""
    """Why it cannot start."""
    seconds: float = 0.0
    cache_bytes: int = 0
    device: str = ""

    def remarks(self) -> list[str]:
        if self.refusal:
            return [self.refusal]
        untrained = [name for name, (train, *_) in self.counts.items() if not train]
        room = f", and {self.cache_bytes / 1e9:.1f} GB of disk until it ends" if self.cache_bytes else ""
        return [
            *([f"Kept from the base model: {', '.join(self.kept)}."] if self.kept else []),
            *([f"Not learnt, for want of training pictures: {', '.join(untrained)}."] if untrained else []),
            f"It will take {about(self.seconds)} on {self.device}{room}.",
        ]


@dataclass(frozen=True)
class Mistake:
    image: str
    label: str
    answer: str
    score: float


@dataclass(frozen=True)
class Showing:
    """How one model did on the held-out pictures."""

    name: str
    figures: dict[str, float]
    confusion: dict[str, dict[str, int]]
    """By label, then by the model's answer."""


@dataclass(frozen=True)
class Comparison:
    pictures: int
    old: Showing
    new: Showing
    lost: tuple[str, ...]
    """The old model's classes that the new one lacks, or finds clearly less often."""
    unchecked: tuple[str, ...]
    """Those that it kept, but that no held-out picture shows."""
    mistakes: tuple[Mistake, ...]
    """The new model's, the surest first."""

    def rows(self) -> list[tuple[str, str, str]]:
        """Each figure's name, and its old and new value."""
        sides = self.old.figures, self.new.figures
        names = (name for name in FIGURES if any(name in side for side in sides))
        return [(FIGURES[n], _shown(sides[0].get(n)), _shown(sides[1].get(n))) for n in names]

    def warnings(self) -> list[str]:
        lost = f"The new model has lost: {', '.join(self.lost)}."
        unchecked = f"No held-out picture shows {', '.join(self.unchecked)}, so whether that is kept is not checked."
        few = f"{self.pictures} held-out pictures are too few to tell the models apart."
        return [lost] * bool(self.lost) + [unchecked] * bool(self.unchecked) + [few] * (self.pictures < 20)


FIGURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "dice": "Dice",
    "lesions_flagged": "Lesions flagged",
    "normal_flagged": "Normal pictures flagged",
}
Message = Progress | Plan | Comparison


def about(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"about {minutes} minute{'s' * (minutes > 1)}" if minutes < 120 else f"about {round(minutes / 60)} hours"


def _shown(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"
