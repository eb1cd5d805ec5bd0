from dataclasses import replace

import pytest
from PIL import Image

from glinet.errors import FileError
from glinet_desktop.study import decisions
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.intake import take_in
from glinet_desktop.study.library import Library, copy_study
from glinet_desktop.study.membership import relink
from glinet_desktop.study.study import Study
from recordings import dicom, mucosa, save
from studies import JANE, at, describe, flag, score


@pytest.fixture
def library(home):
    return Library(home)


def stills(folder, seeds):
    folder.mkdir(exist_ok=True)
    for seed in seeds:
        Image.fromarray(mucosa(16, 16, seed)).save(folder / f"{seed}.png")
    return take_in([folder]).groups


def filed(library, folder, seeds):
    (path,), _ = library.file(stills(folder, seeds))
    return path


def test_the_library_knows_files_by_content(tmp_path, library):
    first = filed(library, tmp_path / "monday", [0, 1, 2, 3])
    (tmp_path / "monday").rename(tmp_path / "moved")
    assert filed(library, tmp_path / "moved", [4]) == first
    with Study(first) as study:
        assert [source.file.path.parent.name for source in study.sources] == ["moved"] * 5
    assert filed(library, tmp_path / "monday", [0, 7, 8]) != first, "one shared logo joins no patients"


def test_relinking_goes_by_content_and_never_by_name(tmp_path, library):
    with Study(filed(library, tmp_path / "a", [0, 1])) as study:
        (tmp_path / "a").rename(tmp_path / "b")
        (tmp_path / "b/0.png").rename(tmp_path / "b/renamed.png")
        Image.fromarray(mucosa(16, 16, 9)).save(tmp_path / "b/1.png")
        assert relink(study, take_in([tmp_path / "b"]).files) == 1
        assert [source.file.path for source in study.sources] == [tmp_path / "b/renamed.png", tmp_path / "a/1.png"]


def test_a_damaged_study_is_named_and_hides_no_other(tmp_path, library):
    damaged, sound = (filed(library, tmp_path / name, [seed]) for seed, name in enumerate("ab"))
    damaged.write_bytes(damaged.read_bytes()[:5000])
    with pytest.raises(FileError, match=damaged.name):
        Study(damaged)
    assert {entry.path: entry.summary.state for entry in library.listings()} == {damaged: "unreadable", sound: "new"}


def test_a_copy_opens_whole_in_a_colleagues_library_and_replaces_no_other_file(tmp_path, library):
    with Study(filed(library, tmp_path / "a", [0])) as study:
        describe(study)
        flag(study, 0, "ulcer")
    copy_study(study.path, tmp_path / "backup.glinet")
    colleague = Library(tmp_path / "colleague")
    with Study(colleague.take_copy(tmp_path / "backup.glinet")) as copy:
        assert copy.records == study.records
    assert [entry.summary[:2] for entry in colleague.listings()] == [("Doe, Jane", "A77")]
    for target in (study.path, tmp_path / "a/0.png"):
        with pytest.raises(FileError, match="is not replaced"):
            copy_study(study.path, target)


def test_deleting_removes_the_study_and_what_came_from_a_pacs_but_no_source(tmp_path, library, home):
    own = filed(library, tmp_path / "a", [0])
    save(dicom(mucosa(), PatientID="A7", StudyInstanceUID="1.2.3"), library.retrieved / "x/1.dcm")
    (fetched,), _ = library.file(take_in([library.retrieved]).groups)
    for path in (own, fetched):
        library.delete(path)
    assert [path for path in home.rglob("*") if path.is_file()] == library.listings() == []
    assert (tmp_path / "a/0.png").exists()


def test_moved_files_take_their_work_along_stay_apart_and_can_be_joined_again(tmp_path, library):
    first = filed(library, tmp_path / "a", [0, 1, 2])
    with Study(first) as study:
        score(study, range(1), [0], count=1, place=2)
        study.apply(decisions.confirm(study, agenda(study)[0], at(study, 0, place=2)))
        describe(study)
    library.move(first, [study.sources[2].id], None)
    (second,) = {entry.path for entry in library.listings()} - {first}
    assert library.file(take_in([tmp_path / "a"]).groups)[0] == [first, second]
    with Study(first) as left, Study(second) as moved:
        assert (len(left.sources), left.findings) == (2, [])
        assert (moved.findings, len(moved.sources[0].scores), moved.name) == (study.findings, 1, "2.png")
    library.join([second, first])
    with Study(second) as joined:
        assert (len(joined.sources), joined.records, first.exists()) == (3, study.records, False)


def test_two_patients_are_neither_joined_nor_mixed(tmp_path, library):
    for number, name in enumerate(("A7", "A7", "B8")):
        save(dicom(mucosa(8, 8, number), PatientID=name, StudyInstanceUID="1.2.3"), tmp_path / f"discs/{number}")
    (first, second), _ = library.file(take_in([tmp_path / "discs"]).groups)
    typed = filed(library, tmp_path / "a", [5])
    with Study(typed) as study, Study(first) as origin:
        describe(study, replace(JANE, patient_id="C9"))
    with pytest.raises(FileError, match="belongs to another patient"):
        library.move(first, [origin.sources[0].id], second)
    for other in (second, typed):
        with pytest.raises(FileError, match="different patients"):
            library.join([first, other])
    assert sorted(len(entry.contents.sources) for entry in library.listings()) == [1, 1, 2]
