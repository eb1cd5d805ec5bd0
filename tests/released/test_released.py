"""The files that released versions wrote, in a folder for each format. They are never changed or made anew."""

import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from glinet.predictor import Predictor
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.library import Library
from glinet_desktop.study.pictures import from_png
from glinet_desktop.study.records import Mark, Photo
from glinet_desktop.study.study import Study
from lessons import with_disc
from recordings import number_in

FORMAT_1 = Path(__file__).with_name("1")


def test_a_study_of_format_1_opens_whole(glinet, tmp_path, home):
    path = Library(home).take_copy(shutil.copy(FORMAT_1 / "study.glinet", tmp_path / "study.glinet"))
    (listing,) = Library(home).listings()
    assert (listing.summary.name, listing.summary.state, listing.summary.findings) == ("Doe, Jane", "signed", 2)
    with Study(path) as study:
        (source,), (polyp, ulcer) = study.sources, study.findings
        assert (polyp.note, polyp.values["Size (mm)"], polyp.shapes[0].end) == ("Größe ≈ 6", "6", (60, 70))
        assert (ulcer.term, number_in(from_png(study.store.picture(source.id, 60)))) == ("ulcer", 60)
        assert [(item.frames.start, bool(item.finding)) for item in agenda(study)] == [
            (20, True),
            (60, True),
            (82, False),
        ]
        assert (len(study.all(Mark)), len(study.all(Photo)), study.sensitivity.stop) == (2, 1, 1)
        assert [seal.kind for seal in study.seals] == ["signature", "amendment", "signature"]
        assert (len(source.scores), source.scores.screened.sum(), source.scores.covered) == (37, 8, 100)
        assert (source.viewed, study.result(source, 25).attention.peak) == (set(range(50)), (80, 48))
        assert (study.model.threshold, study.store.audit()[-1].action) == (0.78, "Signed")
    assert glinet("report", path, "--pdf", tmp_path / "report.pdf").exit_code == 0
    text = " ".join(" ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages).split())
    for words in ("Polyp in the sigmoid colon, 6 mm.", "One polyp.", "Histology", "Dr Roe"):
        assert words in text


def test_a_model_of_format_1_gives_the_scores_that_it_gave():
    """Its weights are random."""
    model = Predictor.load(FORMAT_1 / "model.safetensors", "cpu")
    assert (model.card.lesions, model.card.threshold, model.screener.card.threshold) == (("spot", "patch"), 0.7, 0.2)
    cutout = model.cut(with_disc(1, 96).picture)
    for network, scores in ((model, [0.387, 0.337, 0.276]), (model.screener, [0.464, 0.139, 0.397])):
        assert list(network.predict([cutout])[0].judgement.scores.values()) == pytest.approx(scores, abs=0.03)
