"""Rebuilds the text detector's weights: python -m glinet.lettering DATA FONT..."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits

from glinet.devices import mixed_precision
from glinet.field import find_field
from glinet.lettering.detector import STRIDE, WEIGHTS, LetteringNetwork
from glinet.lettering.synthesis import lettered
from glinet.stills import Picture, read_still
from glinet.training.labels import read_labels

_STEPS, _BATCH = 5000, 32


def backgrounds(data: Path) -> list[Picture]:
    """The right-hand part of each training picture's field: these sets have their own text on the left."""
    parts = []
    for name in ("hyperkvasir", "polypgen", "gastric-polyps"):
        for sample in read_labels(data / name, print):
            if sample.split == "train":
                picture = read_still(sample.image)
                field = picture[find_field(picture).slices]
                parts.append(field[:, int(0.36 * field.shape[1]) :].copy())
    return parts


def train(mucosa: Sequence[Picture], fonts: Sequence[Path]) -> LetteringNetwork:
    torch.manual_seed(0)
    rng, network = np.random.default_rng(0), LetteringNetwork()
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, _STEPS, pct_start=0.1)
    for step in range(_STEPS):
        batch = [lettered(mucosa[index], fonts, rng) for index in rng.integers(len(mucosa), size=_BATCH)]
        pictures, masks = (torch.from_numpy(np.stack(part)) for part in zip(*batch, strict=True))
        with mixed_precision(pictures.device):
            logits = network(pictures)
        loss = binary_cross_entropy_with_logits(logits.float(), avg_pool2d(masks / 255, STRIDE))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 250 == 0:
            print(f"step {step} of {_STEPS}: loss {loss.item():.3f}", file=sys.stderr)
    return network


if __name__ == "__main__":
    data, *fonts = map(Path, sys.argv[1:])
    save_file(train(backgrounds(data), fonts).state_dict(), WEIGHTS)
