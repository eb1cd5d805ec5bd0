import os
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glinet.errors import FileError
from glinet_desktop.media.discovery import examine
from glinet_desktop.study import decisions, edits
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.membership import add_files
from glinet_desktop.study.records import Decision, Mark, Photo, Shape
from glinet_desktop.study.study import RefusedError, Study
from recordings import dicom, mucosa, save
from studies import CARD, at, flag, new_study, score

KINDS = "confirm relabel dismiss merge remove flag draw picture note field detail mark photo slider undo undo redo"


def edit_for(study, kind, number, text):
    """What the window would make of this command on one of the items, if it offers it."""
    items = agenda(study)
    item, findings = items[number % len(items)], study.findings
    here, finding = at(study, item.frames[number % len(item.frames)]), item.finding
    match kind:
        case "confirm" | "relabel":
            return decisions.confirm(study, item, here, text * (kind == "relabel"))
        case "dismiss" if item.event:
            return decisions.dismiss(study, item, here)
        case "merge" if others := [other for other in findings if other != finding]:
            return decisions.merge(study, item, here, others[number % len(others)])
        case "remove" if item.decision:
            return decisions.remove(study, item)
        case "flag" if not any(other.finding and other.at == at(study, number) for other in items):
            return decisions.flag(at(study, number))
        case "draw":
            return decisions.draw(study, item, Shape("box", here, (1, 2), (30, 40.5)))
        case "picture" if finding:
            return decisions.choose_picture(item, here)
        case "note" if finding:
            return edits.change(finding, note=text)
        case "field" | "detail" if record := (finding if kind == "field" else study.details):
            return edits.fill_in(record, f"Field {number % 2}", text)
        case "mark" | "photo":
            record = Mark(here, "Scope out") if kind == "mark" else Photo(here, "antrum" * (number % 2))
            return Edit.of([study.records.get(record.id)], [record])
        case "slider":
            return edits.change(study.sensitivity, stop=number % 9 - 2)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(KINDS.split()), st.integers(0, 19), st.text(max_size=9)), min_size=8))
def test_any_edits_reopen_as_they_were_left_and_can_all_be_undone(tmp_path_factory, steps):
    with new_study(tmp_path_factory.mktemp("study")) as study:
        score(study, range(400), [*range(10, 30), *range(100, 130), 300], faint=range(30, 50))
        start = dict(study.records)
        for kind, number, text in steps:
            if (kind == "undo" and study.done) or (kind == "redo" and study.undone):
                getattr(study, kind)()
            elif edit := edit_for(study, kind, number, text):
                study.apply(edit)
            sightings = [decision for decision in study.all(Decision) if decision.finding]
            assert {decision.finding for decision in sightings} == {finding.id for finding in study.findings}
            assert all((f.id, f.at) in [(d.finding, d.at) for d in sightings] for f in study.findings)
        left = dict(study.records)
        with Study(study.path) as reopened:
            assert reopened.records == left
            assert [item[1:] for item in agenda(reopened)] == [item[1:] for item in agenda(study)]
        count = len(study.done)
        for step, expected in ((study.undo, start), (study.redo, left)):
            for _ in range(count):
                step()
            with Study(study.path) as reopened:
                assert reopened.records == expected


def test_a_decision_does_not_cover_frames_flagged_after_it_was_made(tmp_path):
    with new_study(tmp_path) as study:
        score(study, range(20), range(10, 60))
        study.apply(decisions.dismiss(study, agenda(study)[0], at(study, 12)))
        score(study, range(20, 80), range(10, 60))
        assert [(item.frames, item.is_undecided) for item in agenda(study)] == [
            (range(10, 20), False),
            (range(20, 60), True),
        ]


def test_another_model_starts_the_analysis_anew_and_touches_no_finding(tmp_path):
    with new_study(tmp_path) as study:
        score(study, range(400), range(10, 30))
        study.apply(decisions.confirm(study, agenda(study)[0], at(study, 12)))
        findings = study.findings
        study.use_model(replace(CARD, sha256="other"))
        assert (study.findings, len(study.sources[0].scores), study.unanalysed()) == (findings, 0, study.sources)
        study.use_model(CARD)
        assert study.result(study.sources[0], 12).attention.values[8, 8] == 255


def test_merging_keeps_all_that_was_recorded_of_either_finding(tmp_path):
    with new_study(tmp_path) as study:
        first = flag(study, 1, "polyp", "stalked", {"Size (mm)": "6"})
        flag(study, 9, "mass", "bled", {"Size (mm)": "8", "Jar": "2"})
        study.apply(decisions.merge(study, agenda(study)[1], at(study, 9), first))
        (both,) = study.findings
        assert (both.term, both.values) == ("polyp", {"Size (mm)": "6", "Jar": "2"})
        assert both.note == "stalked\nbled\nOther sighting: Size (mm): 8, mass"
        assert [item.is_repeat for item in agenda(study)] == [False, True]


def test_an_edit_that_cannot_be_saved_is_not_shown_as_made(tmp_path):
    with new_study(tmp_path) as study:
        finding = flag(study, 1)
        study.store._db.execute("PRAGMA max_page_count = 1")  # as a full disk
        with pytest.raises(FileError, match=r"a\.glinet: the study could not be saved .*full"):
            study.apply(edits.change(finding, note="x" * 10**5))
        assert study.findings == [finding]


def test_two_windows_on_one_study_overwrite_nothing_of_each_other(tmp_path):
    with new_study(tmp_path) as first, Study(first.path) as second:
        finding = flag(first, 1, note="first")
        flag(second, 2, note="second")
        second.apply(edits.change(finding, note="changed"))
        with pytest.raises(RefusedError, match="changed in another window"):
            first.apply(edits.change(finding, term="ulcer"))
        assert [finding.note for finding in first.findings] == ["changed", "second"]


def test_a_read_only_study_opens_and_takes_no_change(tmp_path, monkeypatch):
    with new_study(tmp_path) as study:
        flag(study, 1)
    before = study.path.read_bytes()
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with Study(study.path) as study:
        study.mark_viewed(study.sources[0], [0])
        with pytest.raises(RefusedError, match="read-only"):
            flag(study, 0)
    assert (len(study.findings), study.path.read_bytes()) == (1, before)


def test_another_patients_dicom_is_refused(tmp_path):
    def file(name, **identity):
        return examine(save(dicom(mucosa(8, 8), **identity), tmp_path / name))

    with new_study(tmp_path) as study:
        assert add_files(study, [file("a", PatientID="77", PatientName="Doe^Jane")]) == []
        others = [file("b", PatientID="78"), file("c", PatientID="ANON", PatientName="Roe^Rita")]
        refused = add_files(study, [*others, file("d", PatientID="77", PatientName="DOE^JANE", PatientSex="F")])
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
