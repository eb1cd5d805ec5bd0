"""Recipes: TOML files that hold every choice of a training run."""

import dataclasses
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from glinet.architecture import Architecture
from glinet.errors import FileError, GlinetError
from glinet.modelfile import frozen
from glinet.training.labels import as_label

RECIPES = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Recipe:
    architecture: Architecture = dataclasses.field(default_factory=Architecture)
    name: str = ""
    """The model's name; by default that of its file."""
    datasets: tuple[str, ...] = ()
    """Folders inside the data's folder. If there are none, the data is itself a table."""
    normal: tuple[str, ...] = ("no-lesion", "normal")
    seed: int = 0
    epochs: int = 6
    half_size_epochs: int = 0
    """Epochs before those, on pictures of half the side. Each costs about a third of a full one."""
    cached_epochs: int = 2
    """Without adapters the backbone is frozen: the features of this many epochs are computed once and reused."""
    batch_size: int = 16
    learning_rate: float = 1e-3
    weight_decay: float = 0.02
    class_weight: float = 0.5
    """The paper's λ."""
    detection_weight: float = 1.0
    label_smoothing: float = 0.02
    removed_share: float = 0.4
    """How often a masked lesion is removed, to make a normal frame."""
    transplanted_share: float = 0.15
    """How often a normal frame is given another picture's lesion."""
    false_flag_share: float = 0.1
    """The threshold is the lowest that flags no more than this share of the normal validation pictures."""

    def __post_init__(self) -> None:
        if min(self.epochs, self.cached_epochs, self.batch_size - 1) < 1:
            raise ValueError("it needs at least one epoch, and batches of at least two")

    def with_normal(self, names: Sequence[str], labels: Collection[str]) -> "Recipe":
        """Count these of the data's labels as normal too."""
        names = [as_label(name) for name in names]
        if unknown := [name for name in names if name not in labels]:
            raise GlinetError(f"No picture has the label '{unknown[0]}'. The labels are: {', '.join(sorted(labels))}.")
        return dataclasses.replace(self, normal=tuple(dict.fromkeys([*names, *self.normal])))

    @property
    def phases(self) -> list["Recipe"]:
        """The runs that follow one another on the same weights, each with its own pictures and schedule."""
        if self.half_size_epochs < 1:
            return [self]
        half = dataclasses.replace(self.architecture, size=self.architecture.size // 2)
        return [
            dataclasses.replace(self, architecture=half, epochs=self.half_size_epochs),
            dataclasses.replace(self, seed=self.seed + 1, learning_rate=self.learning_rate / 2),
        ]

    @property
    def drawing(self) -> tuple[object, ...]:
        """The choices that decide which pictures each batch holds."""
        return self.seed, self.batch_size, self.normal, self.removed_share, self.transplanted_share


def read_recipe(name: str) -> Recipe:
    """Read a packaged recipe by its name, or any other by its path."""
    packaged = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = packaged.get(name.lower(), Path(name))
    try:
        table = frozen(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        return Recipe(Architecture(**frozen(table.pop("architecture", {}))), **table)
    except OSError as error:
        raise FileError(path, f"is no readable recipe file, nor one of: {', '.join(packaged)}") from error
    except (ValueError, TypeError) as error:
        raise FileError(path, f"is not a valid recipe ({error})") from error
