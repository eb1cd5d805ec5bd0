import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from glinet.errors import FileError
from glinet.field import Field
from glinet.modelfile import SHIPPED_MODEL, read_card
from glinet.prediction import Attention, Judgement, View
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.media.discovery import examine
from glinet_desktop.study import edits
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.intake import take_in
from glinet_desktop.study.library import Library
from glinet_desktop.study.store import create_study
from glinet_desktop.study.study import Study
from recordings import dicom, mucosa, numbered_video, save

CARD = read_card(SHIPPED_MODEL)


def record(study, frames, flagged):
    attention = Attention(np.arange(16, dtype=np.uint8).reshape(4, 4), Field(0, 0, 160, 96), (3, 4))
    judgements = {n: Judgement({"polyp": 0.5}, "polyp", float(n in flagged), View.USABLE) for n in frames}
    results = [FrameResult(FrameScore(n, n / 25, judgement), attention) for n, judgement in judgements.items()]
    study.record(study.sources[0], results, Coverage("waiting", None, 160, 96, 400, 16))


def new_study(folder):
    create_study(folder / "a.glinet")
    study = Study(folder / "a.glinet")
    study.add_files([examine(numbered_video(folder / "a.mp4", 2))])
    study.use_model(CARD)
    return study


def stills(folder, seeds):
    folder.mkdir(exist_ok=True)
    for seed in seeds:
        Image.fromarray(mucosa(16, 16, seed)).save(folder / f"{seed}.png")
    return take_in([folder]).groups


@settings(max_examples=30)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["confirm", "dismiss", "flag", "note", "remove", "undo", "redo"]),
            st.integers(0, 9),
            st.text(),
        )
    )
)
def test_any_edits_reopen_as_they_were_left_and_can_all_be_undone(tmp_path_factory, steps):
    with new_study(tmp_path_factory.mktemp("study")) as study:
        record(study, range(400), [*range(10, 30), *range(100, 130), 300])
        study.save_progress()
        start = agenda(study)
        for kind, number, text in steps:
            item = agenda(study)[number % len(agenda(study))]
            if kind == "confirm" and item.event and not item.finding:
                study.apply(
                    edits.confirm(0, item.event, CARD.sha256, study.score(item.source, item.frame), item.decision)
                )
            elif kind == "dismiss" and item.event:
                study.apply(edits.dismiss(0, item.event, CARD.sha256, item.decision, item.finding))
            elif kind == "flag":
                study.apply(edits.flag(0, number, number / 25))
            elif kind in ("note", "remove") and item.finding:
                study.apply(
                    edits.write_note(item.finding, text)
                    if kind == "note"
                    else edits.remove(item.finding, item.decision)
                )
            elif (kind == "undo" and study.done) or (kind == "redo" and study.undone):
                getattr(study, kind)()
        with Study(study.path) as reopened:
            assert (reopened.findings, set(reopened.decisions)) == (study.findings, set(study.decisions))
            assert reopened.sources[0].scores == study.sources[0].scores
        while study.done:
            study.undo()
        assert agenda(study) == start


def test_a_decision_does_not_cover_frames_flagged_after_it_was_made(tmp_path):
    with new_study(tmp_path) as study:
        record(study, range(20), range(10, 60))
        study.apply(edits.dismiss(0, agenda(study)[0].event, CARD.sha256, None, None))
        record(study, range(20, 80), range(10, 60))
        assert [(item.frames, item.is_undecided) for item in agenda(study)] == [
            (range(10, 20), False),
            (range(20, 60), True),
        ]


def test_another_model_starts_the_analysis_anew_and_touches_no_finding(tmp_path):
    with new_study(tmp_path) as study:
        record(study, range(400), range(10, 30))
        study.record(study.sources[0], [], study.sources[0].coverage._replace(status="ok"))
        (item,) = agenda(study)
        study.apply(edits.confirm(0, item.event, CARD.sha256, study.score(item.source, 12), None))
        findings = study.findings
        study.use_model(replace(CARD, sha256="other"))
        assert (study.findings, study.sources[0].scores, study.unanalysed()) == (findings, [], study.sources)
        study.use_model(CARD)
        assert study.attention(study.sources[0], 12).values[3, 3] == 15


def test_an_edit_that_cannot_be_saved_is_not_shown_as_made(tmp_path):
    with new_study(tmp_path) as study:
        study.store._db.execute("PRAGMA max_page_count = 1")  # as a full disk
        study.apply(edits.flag(0, 1, 0.04))
        with pytest.raises(FileError, match=r"a\.glinet: the study could not be saved .*full"):
            study.apply(edits.write_note(study.findings[0], "x" * 10**5))
        assert [finding.note for finding in study.findings] == [""]


def test_another_patients_dicom_is_refused(tmp_path):
    def file(name, **identity):
        return examine(save(dicom(mucosa(8, 8), **identity), tmp_path / name))

    with new_study(tmp_path) as study:
        assert study.add_files([file("a", PatientID="77", PatientName="Doe^Jane")]) == []
        others = [file("b", PatientID="78"), file("c", PatientID="ANON", PatientName="Roe^Rita")]
        refused = study.add_files([*others, file("d", PatientID="77", PatientName="DOE^JANE", PatientSex="F")])
        assert [error.brief[:29] for error in refused] == [f"{name}: belongs to another patient" for name in "bc"]
        assert [source.file.name for source in study.sources] == ["a.mp4", "a", "d"]
        assert (study.name, study.details.identity.sex) == ("Doe, Jane", "F")


def test_a_study_is_private_and_one_from_a_newer_version_is_refused_untouched(tmp_path):
    new_study(tmp_path).close()
    path = tmp_path / "a.glinet"
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    with pytest.raises(FileError, match="newer version"):
        Study(path)
    assert path.read_bytes() == before


def test_the_library_knows_files_by_content(tmp_path, home):
    library = Library(home)
    (first,), _ = library.file(stills(tmp_path / "monday", [0, 1, 2, 3]))
    (tmp_path / "monday").rename(tmp_path / "moved")
    assert library.file(stills(tmp_path / "moved", [4]))[0] == [first]
    with Study(first) as study:
        assert [source.file.path.parent.name for source in study.sources] == ["moved"] * 5
    assert library.file(stills(tmp_path / "monday", [0, 7, 8]))[0] != [first], "one shared logo joins no patients"


def test_a_damaged_study_is_named_and_hides_no_other(tmp_path, home):
    library = Library(home)
    (damaged,), _ = library.file(stills(tmp_path / "a", [0]))
    damaged.write_bytes(damaged.read_bytes().replace(b'"paths"', b'"pa"hs"'))
    with pytest.raises(FileError, match="the study is damaged"):
        Study(damaged)
    assert library.file(stills(tmp_path / "b", [1]))[0] == [summary.path for summary in library.recent(9)]
