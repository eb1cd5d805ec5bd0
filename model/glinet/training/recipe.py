"""Recipes: TOML files that hold every choice of a training run."""

import dataclasses
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from glinet.architecture import Architecture, Depth
from glinet.errors import FileError, GlinetError
from glinet.modelfile import frozen
from glinet.training.labels import as_label

RECIPES = Path(__file__).parent / "recipes"

_USUALLY_NORMAL = (  # the last two lines are HyperKvasir's landmarks and views
    *("no-lesion", "not-a-lesion", "normal", "healthy"),
    *("cecum", "ileum", "pylorus", "z-line", "retroflex-rectum", "retroflex-stomach"),
    *("bbps-0-1", "bbps-2-3", "impacted-stool"),
)


@dataclass(frozen=True)
class Recipe:
    """The defaults are for fine-tuning."""

    architecture: Architecture = dataclasses.field(default_factory=Architecture)
    from_imagenet: bool = False
    """Start from the backbone alone, with this architecture, and not from a model."""
    name: str = ""
    """The model's name; by default that of its file."""
    datasets: tuple[str, ...] = ()
    """Folders inside the data's folder. If there are none, the data is taken as it is."""
    archive: str = ""
    """The address of the published data, for a run that is given none."""
    terms: str = ""
    """Its publisher's, to be shown before the download."""
    normal: tuple[str, ...] = ()
    lesions: tuple[str, ...] = ()
    """A class in neither list is normal if its name, or the base model, says so."""
    depth: Depth = "modules"
    seed: int = 0
    epochs: int = 4
    least_steps: int = 440
    """Few pictures are gone through more often."""
    half_size_epochs: int = 0
    """Epochs before those, on pictures of half the side. Each costs about a third of a full one."""
    cached_epochs: int = 1
    """With a frozen backbone, the features of this many epochs are computed once and reused."""
    batch_size: int = 16
    learning_rate: float = 3e-3
    backbone_learning_rate: float = 2e-5
    warm_up_share: float = 0.03
    final_rate_share: float = 0.02
    weight_decay: float = 0.02
    class_weight: float = 6.0
    """The paper's λ."""
    detection_weight: float = 1.0
    label_smoothing: float = 0.02
    balance: float = 0.5
    """At 0 each picture is drawn equally often, at 1 each class."""
    rehearsed_share: float = 0.35
    """Of each batch, in fine-tuning: turned into the base model's classes."""
    removed_share: float = 0.4
    """How often a masked lesion is removed, to make a normal frame."""
    transplanted_share: float = 0.15
    """How often a normal frame is given another picture's lesion."""
    false_flag_share: float = 0.1
    """The threshold is the lowest that flags no more than this share of the normal validation pictures."""
    screener: "Recipe | None" = None
    """How to distil a screening network from ImageNet. Without it, an existing one is adapted."""
    taught_every: int = 1
    """In distilling, the model answers for one batch in so many; the others have only their labels."""
    taught_batches: int = 10**9
    """It answers for no more different batches than this; then they come round again."""

    def __post_init__(self) -> None:
        if min(self.epochs, self.cached_epochs, self.batch_size - 1, self.taught_every, self.taught_batches) < 1:
            raise ValueError("it needs at least one epoch, and batches of at least two")
        if self.depth not in get_args(Depth):
            raise ValueError("the depth is modules, adapters or everything")
        if not all(0 <= value <= 1 for name, value in vars(self).items() if name.endswith(("_share", "_rate"))):
            raise ValueError("shares and rates are from 0 to 1")

    def is_normal(self, label: str, in_base: Collection[str] = ()) -> bool:
        is_usually = label in _USUALLY_NORMAL or label.startswith("normal-") or label in in_base
        return label in self.normal or (is_usually and label not in self.lesions)

    def with_roles(self, normal: Sequence[str], lesions: Sequence[str], labels: Collection[str]) -> "Recipe":
        """With the user's word on which of the data's labels are normal, and which are not."""
        normal, lesions = ([as_label(name) for name in names] for names in (normal, lesions))
        if unknown := [name for name in (*normal, *lesions) if name not in labels]:
            raise GlinetError(f"No picture has the label '{unknown[0]}'. The labels are: {', '.join(sorted(labels))}.")
        own = (name for name in self.normal if name not in lesions)
        return replace(self, normal=(*normal, *own), lesions=(*lesions, *self.lesions))

    def on(self, architecture: Architecture) -> "Recipe":
        """With this architecture, and whatever the depth needs of it."""
        rank = architecture.adapter_rank or (16 if self.depth == "adapters" else 0)
        is_own = architecture.own_backbone or self.depth == "everything"
        return replace(self, architecture=replace(architecture, adapter_rank=rank, own_backbone=is_own))

    def adapting(self, screener: Architecture) -> "Recipe":
        """For a screening network that goes on from another. It sees the last phase's pictures, so that the
        model's cached features serve again."""
        last, usual = self.phases[-1], Recipe()
        kept = "seed", "batch_size", "balance", "removed_share", "transplanted_share", "cached_epochs", "least_steps"
        architecture = replace(screener, size=min(screener.size, self.architecture.size))
        return Recipe(architecture, epochs=min(self.epochs, usual.epochs), **{key: vars(last)[key] for key in kept})

    @property
    def phases(self) -> list["Recipe"]:
        """The runs that follow one another on the same weights, each with its own pictures and schedule."""
        if self.half_size_epochs < 1:
            return [self]
        half = replace(self.architecture, size=self.architecture.size // 2)
        return [
            replace(self, architecture=half, epochs=self.half_size_epochs),
            replace(self, seed=self.seed + 1, learning_rate=self.learning_rate / 2),
        ]

    @property
    def drawing(self) -> tuple[object, ...]:
        """The choices that decide which pictures each batch holds."""
        return self.seed, self.batch_size, self.balance, self.removed_share, self.transplanted_share


def read_recipe(name: str, *, on_gpu: bool = False) -> Recipe:
    """Read a packaged recipe by its name, or any other by its path. Its `[gpu]` table counts only there."""
    packaged = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = packaged.get(name.lower(), Path(name))
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        for_gpu = table.pop("gpu", {})
        screener = table.pop("screener", None)
        table = frozen(table | for_gpu if on_gpu else table)
        table |= {key: tuple(map(as_label, table[key])) for key in ("normal", "lesions") if key in table}
        if "architecture" in table and not table.get("from_imagenet"):
            raise ValueError("an architecture needs from_imagenet = true")
        return Recipe(**table, screener=screener and replace(Recipe(**frozen(screener)), depth="everything"))
    except OSError as error:
        raise FileError(path, f"is no readable recipe file, nor one of: {', '.join(packaged)}") from error
    except (ValueError, TypeError) as error:
        raise FileError(path, f"is not a valid recipe ({error})") from error
