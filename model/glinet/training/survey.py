"""A first look at every picture: whether it can be read, its field, and, if none is given, its split."""

import zlib
from collections import defaultdict
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from glinet.errors import FileError
from glinet.field import Field, find_field
from glinet.files import sha256
from glinet.stills import Picture
from glinet.training.labels import SPLITS, OnProblem, Sample
from glinet.training.messages import Progress
from glinet.training.truth import read_sample

_ALIKE = 0.7  # the correlation of two pictures' coarse structure, from which they show one scene
_CHUNK = 256


class Surveyed(NamedTuple):
    sample: Sample
    field: Field
    checksum: str
    """Of the picture, then of its mask."""
    look: np.ndarray


def survey(samples: Sequence[Sample], on_problem: OnProblem) -> Generator[Progress, None, list[Surveyed]]:
    """What cannot be read is left out."""
    found: list[Surveyed] = []
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(samples), _CHUNK):
            for outcome in pool.map(_examine, samples[start : start + _CHUNK]):
                on_problem(outcome) if isinstance(outcome, FileError) else found.append(outcome)
            yield Progress("Reading pictures", min(start + _CHUNK, len(samples)), len(samples))
    return found if all(entry.sample.split for entry in found) else _with_splits(found)


def _examine(sample: Sample) -> Surveyed | FileError:
    try:
        picture = read_sample(sample).picture
        field = find_field(picture)
        checksum = "".join(sha256(path) for path in (sample.image, sample.mask) if path)
        return Surveyed(sample, field, checksum, _look(field.cut(picture, 32)))
    except FileError as error:
        return error


def _look(small: Picture) -> np.ndarray:
    """Folds and shadows, without the lighting, the border and the corner in which processors put their inset."""
    grey = small.mean(axis=2, dtype=np.float32)
    middle = (grey - cv2.GaussianBlur(grey, (0, 0), 2))[5:-5, 12:-4].ravel()
    return (middle - middle.mean()) / (middle.std() * len(middle) ** 0.5 + 1e-3)


def _with_splits(found: list[Surveyed]) -> list[Surveyed]:
    """70/15/15 by a hash of each group's content, so that more data moves few pictures to another split."""
    groups = _groups(found)
    given = [{found[place].sample.split for place in group} - {""} for group in groups]
    shares = [zlib.crc32(min(found[place].checksum for place in group).encode()) % 100 for group in groups]
    splits = [
        next((split for split in SPLITS[::-1] if split in own), SPLITS[(share >= 70) + (share >= 85)])
        for own, share in zip(given, shares, strict=True)
    ]
    by_label = defaultdict(list)
    for number, group in sorted(enumerate(groups), key=lambda pair: shares[pair[0]]):
        for label in {found[place].sample.label for place in group}:
            by_label[label].append(number)
    settled = {number for number, own in enumerate(given) if own}
    for label in sorted(by_label, key=lambda label: (len(by_label[label]), label)):  # the rarest has first choice
        for split in ("train", "test", "val"):
            held = [number for number in by_label[label] if splits[number] == split]
            for number in (held or [number for number in by_label[label] if number not in settled])[:1]:
                splits[number] = split
                settled.add(number)
    split_found = list(found)
    for group, split in zip(groups, splits, strict=True):
        for place in (place for place in group if not found[place].sample.split):
            sample = replace(found[place].sample, split=split, group=found[group[0]].sample.group)
            split_found[place] = found[place]._replace(sample=sample)
    return split_found


def _groups(found: list[Surveyed]) -> list[list[int]]:
    """The places of pictures that show one patient, or one scene."""
    sets, looks = DisjointSet(range(len(found))), np.stack([entry.look for entry in found])
    firsts: dict[str, int] = {}
    for place, entry in enumerate(found):
        for key in (entry.sample.group, entry.checksum):
            sets.merge(firsts.setdefault(key, place), place)
    for start in range(0, len(found), _CHUNK):
        for row, other in np.argwhere(looks[start : start + _CHUNK] @ looks[: start + _CHUNK].T > _ALIKE).tolist():
            sets.merge(start + row, other)
    return sorted(map(sorted, sets.subsets()))
