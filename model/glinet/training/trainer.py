"""A whole training run: from labelled pictures to a model file."""

import hashlib
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from glinet.devices import choose_device
from glinet.errors import FileError, GlinetError
from glinet.field import Field, find_field
from glinet.files import sha256
from glinet.hub import OnDownload, fetch_backbone
from glinet.modelfile import ModelCard, write_model
from glinet.network.glinet import Glinet
from glinet.predictor import Predictor
from glinet.stills import Picture, read_still
from glinet.training.batches import Batches, CachedBatches
from glinet.training.calibration import calibrated, run_all
from glinet.training.dataset import Draws
from glinet.training.evaluation import score_samples, summarise
from glinet.training.labels import OnProblem, Sample, read_labels
from glinet.training.loop import Progress, fit
from glinet.training.recipe import Recipe
from glinet.training.truth import read_sample

Surveyed = list[tuple[Sample, Field]]

_FAMILIAR_PICTURES = 1500
_FAMILIAR_MARGIN = 1.2


def read_data(data: Sequence[Path], recipe: Recipe, on_problem: OnProblem) -> list[Sample]:
    tables = [folder / name for folder in data for name in recipe.datasets] or data
    return [sample for table in tables for sample in read_labels(table, on_problem)]


def train(
    samples: Sequence[Sample],
    recipe: Recipe,
    out: Path,
    work: Path,
    on_problem: OnProblem,
    device: str | None = None,
    on_download: OnDownload | None = None,
) -> Iterator[Progress]:
    """Train on the train split and calibrate on val; test pictures are never read.

    Checkpoints and cached features go into `work`. The same data and recipe go on from them.
    """
    chosen, architecture = choose_device(device), recipe.architecture
    surveyed = yield from _survey([sample for sample in samples if sample.split != "test"], on_problem)
    training = [pair for pair in surveyed if pair[0].split == "train"]
    card = new_card([sample for sample, _ in training], recipe, recipe.name or out.stem)
    validation = [pair for pair in surveyed if pair[0].split == "val" and pair[0].label in card.classes]
    if not validation:
        raise GlinetError("There are no validation pictures: set the split of some rows to 'val'.")

    weights = fetch_backbone(architecture.backbone, on_download=on_download)
    card = replace(card, backbone_sha256=sha256(weights))
    learnt: dict[str, torch.Tensor] = {}
    for phase in recipe.phases:
        torch.manual_seed(phase.seed)
        network = Glinet(phase.architecture, len(card.classes), weights).to(chosen)
        network.load_state_dict(learnt, strict=False)
        draws = Draws(training, card, phase)
        batches = _batches(draws, network, work)
        yield from fit(network, batches, phase, work / f"{_digest(training, phase)}.checkpoint")
        learnt = network.own_state()

    yield Progress("Calibrating", 0, 1)
    card = _calibrate(Predictor(card, network), draws, validation, recipe)
    figures = summarise(list(score_samples(Predictor(card, network), [s for s, _ in validation], on_problem)), card)
    card = replace(card, figures={name: value for name, value in figures.items() if name != "intervals"})
    state = {name: tensor.half() if tensor.ndim > 1 else tensor for name, tensor in network.own_state().items()}
    write_model(out, card, {name: tensor.cpu().contiguous().numpy() for name, tensor in state.items()})
    yield Progress("Calibrating", 1, 1)


def _batches(draws: Draws, network: Glinet, work: Path) -> Batches:
    recipe, architecture = draws.recipe, draws.recipe.architecture
    if architecture.adapter_rank:
        return Batches(draws, network.backbone, recipe.batch_size)
    name = _digest(list(draws.samples), draws.card.classes, architecture.backbone, architecture.size, recipe.drawing)
    return CachedBatches(draws, network.backbone, recipe.batch_size, recipe.cached_epochs, work / name)


def _survey(samples: Sequence[Sample], on_problem: OnProblem) -> Generator[Progress, None, Surveyed]:
    """Find each picture's field, and leave out what cannot be read."""
    surveyed = []
    for done, sample in enumerate(samples, 1):
        try:
            surveyed.append((sample, find_field(read_sample(sample).picture)))
        except FileError as error:
            on_problem(error)
        yield Progress("Reading pictures", done, len(samples))
    return surveyed


def new_card(samples: Sequence[Sample], recipe: Recipe, name: str) -> ModelCard:
    labels = list(dict.fromkeys(sample.label for sample in samples))
    lesions = [label for label in labels if label not in recipe.normal]
    outlined = tuple(label for label in lesions if any(s.outlined for s in samples if s.label == label))
    normal = [label for label in recipe.normal if label in labels]
    if not lesions:
        raise GlinetError("There are no training pictures of a lesion class.")
    if not normal and not (outlined and recipe.removed_share and recipe.normal):
        raise GlinetError(
            "There are no normal pictures, and no masks to make them from, so the model would flag everything. "
            f"Name the normal class with --normal. The classes are: {', '.join(labels)}."
        )
    normal = normal or [recipe.normal[0]]
    datasets = tuple(dict.fromkeys(sample.dataset for sample in samples))
    return ModelCard(name, (*normal, *lesions), tuple(normal), outlined, recipe.architecture, "", datasets=datasets)


def _calibrate(predictor: Predictor, draws: Draws, validation: Surveyed, recipe: Recipe) -> ModelCard:
    card = predictor.card

    def squares(pairs: Surveyed) -> Iterator[Picture]:
        return (predictor.cut(read_still(sample.image), field).square for sample, field in pairs)

    logits, held_out = run_all(predictor, squares(validation))
    varied = (draws[number][0].numpy() for number in range(min(_FAMILIAR_PICTURES, 4 * len(draws.samples))))
    predictor.network.familiarity.fit(run_all(predictor, varied)[1], held_out, _FAMILIAR_MARGIN)
    return calibrated(card, logits, torch.tensor([card.classes.index(s.label) for s, _ in validation]), recipe)


def _digest(training: Surveyed, *settings: object) -> str:
    """Names what was computed from these pictures, so that changed data never resumes an old run."""
    files = (path for sample, _ in training for path in (sample.image, sample.mask) if path)
    rows = [(sample.label, sample.boxes) for sample, _ in training]
    return hashlib.sha256(repr((settings, rows, [sha256(path) for path in files])).encode()).hexdigest()[:16]
