"""The model alone, on arrays; it needs neither PyAV nor Qt: python benchmarks/network.py [LABELS.csv]

On a GPU, the table's pictures show how many flags half precision changes.
"""

import sys
import time
from pathlib import Path

import numpy as np

from baseline import baseline
from glinet.predictor import Predictor
from glinet.stills import read_still
from glinet.training.labels import read_labels


def rate(predictor, cutouts, batch):
    predictor.predict(cutouts[:batch])
    start = time.perf_counter()
    for first in range(0, len(cutouts), batch):
        predictor.predict(cutouts[first : first + batch])
    return len(cutouts) / (time.perf_counter() - start)


def changed_flags(predictor, table):
    cutouts = [predictor.cut(read_still(sample.image)) for sample in read_labels(table, print)]
    half, single = (
        np.array([judgement.is_flagged(predictor.card.threshold) for judgement, _ in model.predict(cutouts)])
        for model in (predictor, Predictor.load(device="cpu"))
    )
    return (half != single).mean()


def main(table=None):
    """Returns the device."""
    predictor = Predictor.load()
    on_cpu = predictor.device.type == "cpu"
    pictures = np.random.default_rng(0).integers(0, 256, (48 if on_cpu else 512, 576, 720, 3), np.uint8)
    cutouts, plain = list(map(predictor.cut, pictures)), baseline(predictor.device)
    print(f"On arrays, on {predictor.device_name}: baseline {plain:.1f} pictures a second")
    networks = [("full", predictor, predictor.batch_size)] + [("screening", predictor.screener, 16)] * on_cpu
    for name, network, batch in networks:
        print(f"  {name} network: {rate(network, cutouts, batch) / plain:.1f}×")
    if table and not on_cpu:
        print(f"  flags changed by half precision: {changed_flags(predictor, table):.2%}")
    return predictor.device


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
