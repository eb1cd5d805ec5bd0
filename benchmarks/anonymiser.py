"""What anonymising costs a lesion: python benchmarks/anonymiser.py DATA SHEETS [SPLIT]

It takes 200 masked pictures of HyperKvasir and PolypGen, by default from the test split, and writes contact
sheets of the results into SHEETS, so that a person can look for text that is still readable.
"""

import random
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from glinet.training.labels import read_labels
from glinet.training.truth import read_sample
from glinet_desktop.export.anonymise import Anonymiser

CELL, ACROSS, DOWN = (400, 320), 5, 4


def main(data, sheets, split="test"):
    anonymise, cells, losses = Anonymiser(), [], []
    for name, count in (("hyperkvasir", 120), ("polypgen", 80)):
        masked = [s for s in read_labels(data / name, print) if s.split == split and s.mask]
        for sample in random.Random(0).sample(masked, count):
            picture, mask = read_sample(sample)
            cleaned, lesion = anonymise(np.maximum(picture, 1)), mask > 0
            losses.append(((lesion & ~cleaned.any(axis=2)).sum(), lesion.sum()))
            cells.append(cv2.resize(cleaned, CELL, interpolation=cv2.INTER_AREA))
    lost, whole = np.array([loss for loss in losses if loss[1]]).T
    print(f"{len(cells)} pictures: {lost.sum() / whole.sum():.2%} of all lesion pixels lost")
    print(f"a picture's own share: mean {np.mean(lost / whole):.2%}, worst {max(lost / whole):.1%}")
    sheets.mkdir(parents=True, exist_ok=True)
    for number, sheet in enumerate(np.reshape(cells, (-1, DOWN, ACROSS, *CELL[::-1], 3))):
        Image.fromarray(np.vstack([np.hstack(line) for line in sheet])).save(sheets / f"{number}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
