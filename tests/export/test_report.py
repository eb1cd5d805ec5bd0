import csv
import json
import os

import av
import numpy as np
import pydicom
import pytest
from PIL import Image
from pypdf import PdfReader

from glinet.errors import FileError, GlinetError
from glinet_desktop.export.options import Options
from glinet_desktop.export.outputs import Targets, export
from glinet_desktop.export.unit import Unit, write_logo, write_unit
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import decisions, signing
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Mark, Photo, Shape
from glinet_desktop.study.vocabulary import read_vocabulary
from programs import do_without
from recordings import mucosa, number_in
from studies import at, describe, flag, new_study, score

POLYP = {"Site": "sigmoid colon", "Size (mm)": "6", "Paris": "0-Is", "Removal": "cold snare", "Jar": "1"}


def pages(study):
    path = study.path.with_suffix(".pdf")
    assert export(study.path, Targets(pdf=path), Options(), overwrite=True) == []
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    "text", ['#read("/x") *b* $x$', "<b>a</b> &amp; //c", "=cmd()", "../x", "@a -- b", "Полип 息肉 ≥5mm"]
)
def test_typed_text_stays_text_in_every_format(study, tmp_path, text):
    write_unit(Unit(text))
    describe(study, Identity(text, text, procedure=text), endoscopist=text, values={"Impression": text, "Scope": text})
    flag(study, 3, "polyp", f"{text}\x07", {"Histology": text, "Jar": text})
    study.reviewer = text
    signing.sign(study, read_vocabulary())
    out = tmp_path / "deep/out"
    try:
        assert export(study.path, Targets(out / "r.pdf", out / "r.txt", *[out] * 4), Options()) == []
    except GlinetError as error:
        if "Install the font Noto Sans CJK" not in str(error):
            raise
        do_without("a Chinese font")
    assert list(out.parent.iterdir()) == [out]
    printed = "".join("".join(page.extract_text().split()) for page in PdfReader(out / "r.pdf").pages)
    assert printed.count(text.replace(" ", "")) == 14
    assert (out / "r.txt").read_text("utf-8").count(text) == 12
    (row,), (record,) = rows(out / "findings.csv"), json.loads((out / "findings.json").read_bytes())
    assert record["patient"] == record["fields"]["Histology"] == text
    assert row["patient"] == row["Histology"] == "'" * (text[0] in "=@") + text
    objects = {dataset.Modality: dataset for dataset in map(pydicom.dcmread, out.glob("*.dcm"))}
    assert objects["SR"].PatientID == objects["DOC"].PatientID == text
    assert [element.value for element in objects["SR"].iterall() if element.keyword == "TextValue"].count(text) == 3


def test_a_character_that_no_font_has_is_named_and_no_file_is_left(study):
    flag(study, 3, note="\U000f1234")
    with pytest.raises(GlinetError, match=r"f1234.*Install the font"):
        pages(study)
    assert not list(study.path.parent.glob("*.pdf"))


def test_every_page_has_the_patient_the_draft_mark_and_the_footer(study):
    describe(study)
    for frame in range(9):
        flag(study, frame, note="A long note. " * 400 if frame == 4 else "")
    texts = pages(study)
    assert len(texts) > 2
    assert all("Doe, Jane · ID A77" in text and "DRAFT" in text and "Research use only" in text for text in texts)
    assert " ".join(texts).count("note.") == 400


def test_a_usual_signed_report_fits_two_pages_and_holds_findings_only(study, tmp_path):
    Image.fromarray(mucosa()).save(tmp_path / "logo.png")
    write_logo(tmp_path / "logo.png")
    write_unit(Unit("St Elsewhere", "Letter"))
    score(study, range(100), range(70, 90), count=100)
    boston = {"Boston right": "2", "Boston transverse": "3", "Boston left": "3"}
    describe(study, values=boston | {"Examined, normal": "caecum; sigmoid colon"})
    for frame in (20, 30, 40):
        flag(study, frame, "polyp", values=POLYP)
    marks = Mark(at(study, 0), "Caecum reached"), Mark(at(study, 75), "Scope out")
    study.apply(Edit(after=(*marks, Photo(at(study, 1), "appendiceal orifice"))))
    assert "Polyp suggested" in " ".join(pages(study))
    signing.sign(study, read_vocabulary())
    text = " ".join(texts := pages(study))
    for words in (
        "St Elsewhere",
        "Polyp in the sigmoid colon, 6 mm, Paris 0-Is, removed by cold snare, jar 1.",
        "8 of 9 (right 2, transverse 3, left 3): adequate",
        "Withdrawal time 00:03 Examined, normal caecum 1",
        "No photo of: ileocaecal valve",
        "0 confirmed, 0 dismissed, 1 undecided",
        "Signed by Dr Test on",
    ):
        assert words in text
    assert (len(texts), "DRAFT" in text, "Polyp suggested" in text) == (2, False, False)
    pdf = PdfReader(study.path.with_suffix(".pdf"))
    assert (pdf.pages[0].mediabox.width, pdf.xmp_metadata.pdfaid_part) == (612, "2")


def test_without_analysis_nothing_reassures(study):
    (text,) = pages(study)
    assert "The model analysed 0 frames" in text
    assert "no model was run" in text
    assert "suggested" not in text


@pytest.mark.parametrize("overlay", [True, False])
def test_pictures_and_clips_show_the_findings_very_frames(glinet, study, tmp_path, overlay):
    score(study, range(100), range(40, 50), count=100)
    study.apply(decisions.draw(study, agenda(study)[0], Shape("box", at(study, 44), (4, 4), (30, 20))))
    flag(study, 11)
    out = tmp_path / "out"
    result = glinet("report", study.path, "--pictures", out, "--clips", out, "--overlay" if overlay else "--no-overlay")
    assert result.exit_code == 0
    pictures = {path.name: number_in(np.asarray(Image.open(path))) for path in out.glob("*.png")}
    assert pictures == {"finding-1.png": 11, "finding-2.png": 44} | ({"finding-2-overlay.png": 44} if overlay else {})
    with av.open(out / "finding-2.mp4") as clip:
        frames = [(frame.time, frame.to_ndarray(format="rgb24")) for frame in clip.decode(video=0)]
    assert [(round(25 * time), number_in(picture)) for time, picture in frames] == list(enumerate(range(15, 75)))
    coloured = [number_in(picture) for _, picture in frames if np.ptp(picture, axis=2).max() > 70]
    assert coloured == list(range(40, 50)) * overlay


def test_tables_of_many_studies_go_on_past_a_bad_one(glinet, study, tmp_path):
    score(study, range(100), range(40, 50), count=100)
    flag(study, 3, "polyp", values=POLYP)
    with new_study(tmp_path, name="b") as other:
        flag(other, 1, "ulcer", "two\nlines", {"Forrest": "III"})
    result = glinet("tables", study.path, tmp_path / "gone.glinet", other.path, "--out", tmp_path / "out")
    assert (result.exit_code, "gone.glinet: does not exist" in result.stderr) == (1, True)
    assert [(r["study"], r["note"], r["Paris"], r["Forrest"]) for r in rows(tmp_path / "out/findings.csv")] == [
        ("1", "", "0-Is", ""),
        ("3", "two\nlines", "", "III"),
    ]
    flagged = [int(row["frame"]) for row in rows(tmp_path / "out/scores.csv") if row["flagged"] == "True"]
    assert flagged == list(range(40, 50))


def test_a_file_is_replaced_only_on_request_and_a_study_or_source_never(glinet, study, tmp_path):
    (tmp_path / "r.txt").write_text("mine")
    arguments = "report", study.path, "--pdf", tmp_path / "r.pdf", "--text", tmp_path / "r.txt"
    result = glinet(*arguments)
    assert (result.exit_code, "r.txt: exists already" in result.stderr) == (1, True)
    assert ((tmp_path / "r.txt").read_text(), (tmp_path / "r.pdf").exists()) == ("mine", False)
    assert glinet(*arguments, "--overwrite").exit_code == 0
    assert (tmp_path / "r.txt").read_text("utf-8").startswith("ENDOSCOPY REPORT (DRAFT")
    for path in (study.path, study.sources[0].file.path):
        with pytest.raises(FileError, match="is not replaced"):
            export(study.path, Targets(pdf=path), Options(), overwrite=True)


def test_a_cancelled_export_leaves_no_file(study, tmp_path):
    def cancel(stage, done, _):
        if (stage, done) == ("Writing a clip", 9):
            raise GlinetError("That was cancelled.")

    flag(study, 30)
    out = tmp_path / "out"
    with pytest.raises(GlinetError, match="cancelled"):
        export(study.path, Targets(out / "r.pdf", out / "r.txt", *[out] * 4), Options(on_progress=cancel))
    assert os.listdir(out) == []
