import pytest

from glinet.errors import FileError
from glinet_desktop.study import decisions, edits, quality, signing
from glinet_desktop.study.agenda import agenda
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import TREATMENT, Mark
from glinet_desktop.study.routes import route
from glinet_desktop.study.study import RefusedError, Study
from glinet_desktop.study.vocabulary import PACKAGED, editable_vocabulary, read_vocabulary
from studies import CARD, at, describe, flag, new_study, score

VOCABULARY = read_vocabulary(PACKAGED)
STARTS, ENDS = TREATMENT


@pytest.fixture
def study(tmp_path):
    with new_study(tmp_path) as study:
        yield study


@pytest.mark.parametrize(
    ("scores", "text"),
    [
        ("222", "6 of 9 (right 2, transverse 2, left 2): adequate"),
        ("331", "7 of 9 (right 3, transverse 3, left 1): inadequate"),
        (["not assessed", "3", "3"], "right not assessed, transverse 3, left 3"),
        ("3", "right 3, transverse not recorded, left not recorded"),
        ("", ""),
    ],
)
def test_boston_is_adequate_only_if_every_segment_is(scores, text):
    assert quality.boston(dict(zip(quality.BOSTON, scores, strict=False))) == text


@pytest.mark.parametrize(
    ("marks", "seconds"),
    [
        ({100: "Caecum reached", 580: "Scope out"}, 480),
        ({100: "Caecum reached", 200: STARTS, 260: ENDS, 300: STARTS, 310: ENDS, 580: "Scope out"}, 410),
        ({10: STARTS, 40: ENDS, 90: STARTS, 100: "Caecum reached", 130: ENDS, 580: "Scope out"}, 450),
        ({100: "Caecum reached", 200: STARTS, 580: "Scope out"}, None),
        ({100: "Scope out", 580: "Caecum reached"}, None),
        ({100: "Caecum reached"}, None),
    ],
)
def test_withdrawal_time_is_less_the_treatment_inside_it_or_unknown(study, marks, seconds):
    study.apply(Edit(after=tuple(Mark(at(study, 25 * time), name) for time, name in marks.items())))
    assert quality.duration(study, VOCABULARY.procedures[0].timing).seconds == seconds


def test_no_playback_filter_skips_an_event_or_what_is_not_analysed(study):
    score(study, range(300), range(100, 110), poor=range(50, 200))

    def plays(flagged_only=False, skip_poor=False, within=None):
        return route(study.sources[0], agenda(study), flagged_only=flagged_only, skip_poor=skip_poor, within=within)

    assert plays(flagged_only=True) == [range(88, 122), range(300, 400)]
    assert plays(skip_poor=True) == [range(50), range(88, 122), range(200, 400)]
    assert plays(skip_poor=True, within=range(60, 250)) == [range(88, 122), range(200, 250)]


def test_signing_needs_a_patient_and_sound_values_and_lists_what_is_open(study):
    score(study, range(300), range(10, 30))
    finding = flag(study, 50, "Barrett's", values={"Prague C (cm)": "3,5", "Prague M (cm)": "2"})
    assert signing.obstacles(study, VOCABULARY) == [
        "The patient's name or ID is missing.",
        "Barrett's at 00:02.0: Prague M (cm) cannot be below Prague C (cm).",
    ]
    with pytest.raises(RefusedError, match="cannot be signed"):
        signing.sign(study, VOCABULARY)
    describe(study)
    study.apply(edits.fill_in(finding, "Prague M (cm)", "4"))
    assert signing.obstacles(study, VOCABULARY) == []
    assert signing.open_points(study, agenda(study), VOCABULARY) == [
        "1 suggestion not decided",
        "a.mp4: not analysed after the first 300 of 400 frames",
        "No photo of: appendiceal orifice, ileocaecal valve",
    ]


def test_a_signed_study_is_frozen_in_every_window_until_it_is_amended(study):
    score(study, range(300), range(10, 30))
    describe(study)
    study.apply(decisions.confirm(study, agenda(study)[0], at(study, 12)))
    with Study(study.path, "Dr Other") as other:
        signing.sign(study, VOCABULARY)
        score(other, range(300, 400), range(300, 400))
        for window in (other, study):
            with pytest.raises(RefusedError, match="is signed"):
                flag(window, 1)
            assert (len(agenda(window)), len(window.sources[0].scores), window.done) == (1, 300, [])
        signing.amend(other, "histology came")
        for typed in ("a", "ad", "adenoma"):
            other.apply(edits.fill_in(other.findings[0], "Histology", typed))
        signing.sign(other, VOCABULARY)
    assert [entry[1:] for entry in study.store.audit()[-4:]] == [
        ("Dr Test", "Signed", CARD.signature),
        ("Dr Other", "Opened for amendment (reason “histology came”)", CARD.signature),
        ("Dr Other", "Finding at 00:00.4, Histology: “” → “adenoma”", CARD.signature),
        ("Dr Other", "Signed", CARD.signature),
    ]


def test_a_unit_can_edit_its_vocabulary_and_a_fault_in_it_is_named():
    path = editable_vocabulary()
    path.write_text(path.read_text("utf-8").replace('"polyp", "mass", "ulcer", "e', '"lipoma", "e'), "utf-8-sig")
    assert read_vocabulary().terms(None)[0] == "lipoma"
    path.write_text(path.read_text("utf-8").replace("choices =", "choises =", 1), "utf-8")
    with pytest.raises(FileError, match=r"vocabulary\.toml: is not valid .*choises"):
        read_vocabulary()


def test_a_models_class_is_confirmed_as_the_vocabularys_term():
    assert list(map(VOCABULARY.term_for, ("polyps", "barretts", "neoplasia"))) == ["polyp", "Barrett's", "neoplasia"]
