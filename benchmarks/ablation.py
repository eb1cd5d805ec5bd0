"""The paper's ablation and its plain baseline, on cached features: python benchmarks/ablation.py DATA WORK

Every variant is trained on the same features of the frozen backbone, which are kept in WORK (4 GB).
"""

import sys
from dataclasses import replace
from pathlib import Path

import torch

from glinet.devices import choose_device
from glinet.field import find_field
from glinet.hub import fetch_backbone
from glinet.network.backbone import Backbone
from glinet.network.glinet import Glinet
from glinet.predictor import Predictor
from glinet.stills import read_still
from glinet.training.batches import CachedBatches
from glinet.training.calibration import calibrated
from glinet.training.classes import new_card
from glinet.training.dataset import Draws
from glinet.training.evaluation import score_samples, summarise
from glinet.training.labels import read_labels
from glinet.training.loop import Lesson, fit
from glinet.training.recipe import read_recipe
from glinet.training.team import Team
from model_figures import with_interval

SHIPPED = read_recipe("shipped")
FROZEN = replace(SHIPPED, epochs=2, least_steps=0, architecture=replace(SHIPPED.architecture, adapter_rank=0))
VARIANTS = {
    "GLI-Net": FROZEN,
    **{
        f"without {part}": replace(FROZEN, architecture=replace(FROZEN.architecture, without=(part,)))
        for part in ("GB", "LB", "LEM", "AFE")
    },
    "without the detection loss": replace(FROZEN, detection_weight=0),
    "plain Swin-T": replace(FROZEN, architecture=replace(FROZEN.architecture, plain=True)),
}


def remember(backbone):
    """Outside training, compute each batch's features once for all variants."""
    forward, seen = backbone.forward, {}

    def remembering(squares):
        if torch.is_grad_enabled():
            return forward(squares)
        key = hash(squares.numpy(force=True).tobytes())
        if key not in seen:
            seen[key] = [feature.to(torch.bfloat16) for feature in forward(squares)]
        return seen[key]

    backbone.forward = remembering
    return backbone


def main(data, work):
    samples = [sample for name in FROZEN.datasets for sample in read_labels(data / name, print)]
    training = [(s, find_field(read_still(s.image))) for s in samples if s.split == "train"]
    validation = [s for s in samples if s.split == "val"]
    own = [s for s in samples if s.split == "test" and s.dataset == "hyperkvasir"]
    normal = [s for s in samples if s.dataset == "kvasir-samples" and s.label == "no-lesion"]
    other = read_labels(data / "cvc-clinicdb", print)
    backbone = remember(Backbone(FROZEN.architecture, fetch_backbone(FROZEN.architecture.backbone)).to(choose_device()))
    print("| Variant | HyperKvasir accuracy | ClinicDB flagged | ClinicDB Dice | 50 normal pictures flagged |")
    for name, recipe in VARIANTS.items():
        card = new_card([sample for sample, _ in training], recipe, name)
        torch.manual_seed(recipe.seed)
        network = Glinet(recipe.architecture, len(card.classes), None).to(choose_device())
        network.backbone = backbone
        batches = CachedBatches(Draws(training, card, recipe), backbone, work)
        for _ in fit(Lesson(network, batches), work / f"{name}.checkpoint", Team(), name):
            pass
        predictor = Predictor(card, network)
        logits = predictor.run([predictor.cut(read_still(s.image)).square for s in validation]).classes
        classes = torch.tensor([card.classes.index(s.label) for s in validation])
        predictor.card = card = calibrated(card, logits, classes, recipe)
        cells = []
        for pictures, names in ((own, ["accuracy"]), (other, ["flagged", "dice"]), (normal, ["flagged"])):
            figures = summarise(list(score_samples(predictor, pictures, print)), card)
            cells += [
                with_interval(n, figures[n], figures["intervals"][n]) if n in figures else "no map" for n in names
            ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
