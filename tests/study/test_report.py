from dataclasses import replace

import pytest
from pypdf import PdfReader

from glinet.errors import FileError, GlinetError
from glinet_desktop.export.outputs import export_report
from glinet_desktop.export.report import build_report
from glinet_desktop.media.discovery import examine
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import edits
from glinet_desktop.study.records import Details
from glinet_desktop.study.store import create_study
from glinet_desktop.study.study import Study
from recordings import number_in, numbered_video


@pytest.fixture
def study(tmp_path):
    create_study(tmp_path / "a.glinet")
    with Study(tmp_path / "a.glinet") as study:
        study.add_files([examine(numbered_video(tmp_path / "a.ts", 50))])
        yield study


def flag(study, frame, note=""):
    edit = edits.flag(0, frame, frame / 25)
    study.apply(replace(edit, after=(replace(edit.after[0], note=note),)))


def pages(study):
    path = study.path.with_suffix(".pdf")
    assert export_report(study.path, path) == []
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


@pytest.mark.parametrize("text", ['#read("/x") *bold* $x$', "<b>a</b> &amp; //c", "=cmd() ../x", "Полип ≥5mm"])
def test_typed_text_stays_text(study, text):
    study.apply(edits.describe(study.details, Details(Identity(name=text))))
    flag(study, 3, f"{text}\x07")
    assert pages(study)[0].count(text) == 3


def test_a_character_that_no_font_has_is_named_and_no_file_is_left(study):
    flag(study, 3, "\U000f1234")
    with pytest.raises(GlinetError, match=r"f1234.*install a font"):
        pages(study)
    assert not list(study.path.parent.glob("*.pdf"))


def test_every_page_has_the_patient_the_draft_mark_and_the_footer(study):
    study.apply(edits.describe(study.details, Details(Identity("Doe, Jane", "A77"))))
    for frame in range(9):
        flag(study, frame, "A long note. " * 400 if frame == 4 else "")
    texts = pages(study)
    assert len(texts) > 2
    assert all("Doe, Jane · A77" in text and "DRAFT" in text and "Research use only" in text for text in texts)
    assert " ".join(texts).count("note.") == 400


def test_findings_show_their_very_frames_and_nothing_reassures(study):
    for frame in (37, 11):
        flag(study, frame)
    assert [number_in(entry.picture) for entry in build_report(study).findings] == [11, 37]
    (text,) = pages(study)
    assert "The model analysed 0 frames" in text
    assert "no model was run" in text
    assert "suggested" not in text


def test_a_report_replaces_neither_the_study_nor_a_source(study):
    for path in (study.path, study.sources[0].file.path):
        with pytest.raises(FileError, match="is not replaced"):
            export_report(study.path, path)
