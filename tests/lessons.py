"""Generated training data, and a recipe small enough for tests."""

import cv2
import numpy as np
from PIL import Image

from glinet.training.truth import Annotated
from recordings import mucosa

SMALL = """
from_imagenet = true
least_steps = 120
batch_size = 8
class_weight = 2.0
[architecture]
size = 64
width = 24
"""


def with_disc(seed, side, colour=(150, 30, 40)):
    x, y = np.random.default_rng(seed).integers(side // 4, 3 * side // 4, 2).tolist()
    mask = cv2.circle(np.zeros((side, side), np.uint8), (x, y), side // 7, 255, -1)
    return Annotated(cv2.circle(mucosa(side, side, seed), (x, y), side // 7, colour, -1), mask)


def spots(folder, label="spot", colour=(150, 30, 40), *, with_normal=True):
    """A table of 38 pictures: discs with their masks and, by turns, plain mucosa."""
    folder.mkdir()
    rows = ["image,mask,label,split"]
    for number, split in enumerate(["train"] * 24 + ["val"] * 6 + ["test"] * 8):
        (picture, mask), is_lesion = with_disc(number, 96, colour), number % 2 or not with_normal
        Image.fromarray(picture if is_lesion else mucosa(96, 96, number)).save(folder / f"{number}.png")
        Image.fromarray(mask).save(folder / f"{number}-mask.png")
        rows.append(f"{number}.png,{number}-mask.png,{label},{split}" if is_lesion else f"{number}.png,,plain,{split}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"
