"""Which classes a new model has, and which of them go on from its base."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from glinet.errors import GlinetError
from glinet.modelfile import ModelCard
from glinet.training.labels import Sample, is_same_class
from glinet.training.recipe import Recipe

MAX_CLASSES = 100
_SYNONYMS = {"ulcerative-colitis": "colitis"}


def lineage(classes: Sequence[str], normal: Collection[str], base: ModelCard) -> dict[str, str]:
    """For each class that is one of the base's, the base's name for it: "polyps" is "polyp", "healthy" "no-lesion"."""
    names = {name: name for name in classes if name in base.classes}
    for name in classes:
        spellings = [was for was in base.classes if is_same_class(was, _SYNONYMS.get(name, name))]
        spellings += base.normal if list(normal) == [name] and len(base.normal) == 1 else ()
        if was := next((s for s in spellings if s not in names.values()), None):
            names.setdefault(name, was)
    return names


def in_words_of(card: ModelCard, samples: Sequence[Sample]) -> list[Sample]:
    """With their labels spelt as the model spells them."""
    labels = list(dict.fromkeys(sample.label for sample in samples))
    names = lineage(labels, normal_labels(labels, Recipe(), card), card)
    return [replace(sample, label=names.get(sample.label, sample.label)) for sample in samples]


def normal_labels(labels: Sequence[str], recipe: Recipe, base: ModelCard | None) -> list[str]:
    return [name for name in labels if recipe.is_normal(name, base.normal if base else ())]


def new_card(samples: Sequence[Sample], recipe: Recipe, name: str, base: ModelCard | None = None) -> ModelCard:
    """The data's classes, with all those of the base that it lacks."""
    labels = list(dict.fromkeys(sample.label for sample in samples))
    normal = normal_labels(labels, recipe, base)
    lesions = [label for label in labels if label not in normal]
    outlined = [label for label in lesions if any(s.outlined for s in samples if s.label == label)]
    if not 0 < len(labels) <= MAX_CLASSES:
        raise GlinetError(f"There are {len(labels)} classes with training pictures; a model takes 1 to {MAX_CLASSES}.")
    if base:
        names = lineage(labels, normal, base)
        normal = [name for name in base.normal if name not in names.values()] + normal
        lesions += [name for name in base.lesions if name not in names.values()]
        outlined = [name for name in lesions if name in outlined or names.get(name, name) in base.outlined]
    elif not normal and outlined and recipe.removed_share:
        normal = ["no-lesion"]
    if not lesions:
        raise GlinetError("There are no training pictures of a lesion class.")
    if not normal:
        raise GlinetError(
            "There are no normal pictures, and no masks to make them from, so the model would flag everything. "
            f"Name the normal class. The classes are: {', '.join(labels)}."
        )
    public = recipe.datasets or [
        recipe.archive.rpartition("/")[2] or "local data"
    ]  # a folder may be named for a patient
    datasets = tuple(dict.fromkeys([*(base.datasets if base else ()), *public]))
    return ModelCard(
        name, (*normal, *lesions), tuple(normal), tuple(outlined), recipe.architecture, "", datasets=datasets
    )
