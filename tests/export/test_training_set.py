import numpy as np
import pytest
from PIL import Image

from glinet.training.labels import read_labels
from glinet_desktop.export.training_set import write_training_set
from glinet_desktop.study import decisions
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.records import Shape
from recordings import number_in
from studies import at, describe, flag, score


def test_only_frames_that_were_shown_and_answered_are_taught(study, tmp_path):
    score(study, range(100), [*range(10), *range(70, 80)], count=100)
    describe(study)
    study.apply(decisions.dismiss(study, agenda(study)[0], at(study, 4)))
    study.apply(decisions.draw(study, agenda(study)[1], Shape("box", at(study, 72), (4, 5), (30, 20.5))))
    study.apply(decisions.draw(study, agenda(study)[1], Shape("arrow", at(study, 75), (4, 5), (30, 20))))
    for frame, term in ((30, "Barrett's"), (31, ""), (32, "other")):
        flag(study, frame, term, "Doe")
    write_training_set(study.path, tmp_path / "set", pytest.fail)
    samples = read_labels(tmp_path / "set", pytest.fail)
    assert [(number_in(np.asarray(Image.open(s.image))), s.label, s.boxes) for s in samples] == [
        (4, "no-lesion", ()),
        (30, "barretts", ()),
        (72, "polyp", ((4, 5, 30, 20.5),)),
    ]
    assert len({sample.group for sample in samples}) == 1
    assert not any(
        secret in path.read_bytes() for path in (tmp_path / "set").iterdir() for secret in (b"Doe,", b",A77")
    )
