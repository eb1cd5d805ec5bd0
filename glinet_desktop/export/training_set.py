"""A study's decisions as a `labels.csv` with copies of their frames, which is how they reach the trainer."""

import csv
import hashlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from glinet.errors import FileError
from glinet.files import replacing
from glinet_desktop.media.reader import Reader
from glinet_desktop.study.pictures import png, read_frame
from glinet_desktop.study.records import Decision, Finding
from glinet_desktop.study.study import Study

NORMAL = "no-lesion"
_NO_CLASS = "", "other"
Frame = tuple[int, int]


def write_training_set(path: Path, folder: Path, on_problem: Callable[[FileError], None]) -> None:
    """Nothing of the patient's details goes in. If no frame has a label, there is no table."""
    with Study(path) as study, closing(Reader()) as reader:
        identity, rows = study.details.identity, []
        patient = hashlib.sha256(ascii(identity.patient_id.casefold() if identity.is_known else path).encode())
        for (source, frame), (label, boxes) in _labelled_frames(study).items():
            try:
                picture = png(read_frame(path, study.source(source), frame, reader))
            except FileError as error:
                on_problem(error)
                continue
            with replacing(folder / f"{source}-{frame}.png") as scratch:
                scratch.write_bytes(picture)
            rows.append((f"{source}-{frame}.png", label, boxes, patient.hexdigest()[:16]))
    if rows:
        with replacing(folder / "labels.csv") as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("image", "label", "boxes", "patient"), *rows])


def _labelled_frames(study: Study) -> dict[Frame, tuple[str, str]]:
    """Only frames that the doctor was shown and answered. One with two answers, or a vague one, teaches nothing."""
    findings = {finding.id: finding for finding in study.all(Finding)}
    labels: dict[Frame, set[str]] = defaultdict(set)
    boxes: dict[Frame, list[str]] = defaultdict(list)
    for decision in study.all(Decision):
        labels[decision.at[:2]].add(findings[decision.finding].term if decision.finding else NORMAL)
    for finding in findings.values():
        for shape in (shape for shape in finding.shapes if shape.kind == "box"):
            labels[shape.at[:2]].add(finding.term)
            boxes[shape.at[:2]].append(" ".join(map(str, (*shape.start, *shape.end))))
    single = ((frame, min(own)) for frame, own in sorted(labels.items()) if len(own) == 1)
    return {frame: (label, "|".join(boxes[frame])) for frame, label in single if label not in _NO_CLASS}
