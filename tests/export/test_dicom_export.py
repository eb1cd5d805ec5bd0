import io
import subprocess

import numpy as np
import pydicom
import pytest
from pydicom import uid
from pypdf import PdfReader

from glinet_desktop.export.options import Options, Redaction
from glinet_desktop.export.outputs import Targets, export
from glinet_desktop.media.dicom_header import FILING
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import signing
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.records import Photo
from glinet_desktop.study.vocabulary import read_vocabulary
from programs import program
from recordings import PATIENT, dicom, mucosa, save
from studies import at, describe, flag, score, study_of


@pytest.fixture
def from_dicom(tmp_path):
    with study_of(tmp_path / "d.glinet", save(dicom(mucosa(), **PATIENT), tmp_path / "IM1")) as study:
        yield study


def exported(glinet, study, folder, *options):
    assert glinet("report", study.path, "--dicom", folder, *options).exit_code == 0
    return sorted(map(pydicom.dcmread, folder.iterdir()), key=lambda dataset: dataset.SeriesNumber)


def test_all_is_filed_under_the_sources_patient_and_study(glinet, from_dicom, tmp_path):
    flag(from_dicom, 0, "polyp")
    document, capture, structured = objects = exported(glinet, from_dicom, tmp_path / "out")
    kinds = [uid.EncapsulatedPDFStorage, uid.SecondaryCaptureImageStorage, uid.ComprehensiveSRStorage]
    assert [dataset.SOPClassUID for dataset in objects] == kinds
    for keyword in FILING:
        assert all(dataset[keyword].value == PATIENT.get(keyword, "") for dataset in objects)
    assert "Иванова, Анна" in PdfReader(io.BytesIO(document.EncapsulatedDocument)).pages[0].extract_text()
    assert np.array_equal(capture.pixel_array, mucosa())
    assert (structured.VerificationFlag, structured.CompletionFlag) == ("UNVERIFIED", "PARTIAL")


def test_the_same_report_keeps_its_identifiers_and_a_changed_one_gets_new_ones(glinet, study, tmp_path):
    describe(study)
    (first,), (again,) = (exported(glinet, study, tmp_path / name) for name in "ab")
    assert (first.PatientName, first.PatientID, first.PatientBirthDate) == ("Doe^Jane", "A77", "19610327")
    assert first.SOPInstanceUID == again.SOPInstanceUID
    flag(study, 3)
    changed = exported(glinet, study, tmp_path / "c")[0]
    assert (changed.StudyInstanceUID, changed.SOPInstanceUID != first.SOPInstanceUID) == (first.StudyInstanceUID, True)


def test_nothing_is_filed_under_a_patient_whom_the_report_does_not_name(glinet, from_dicom, tmp_path):
    describe(from_dicom, Identity("Roe", "B8"))
    result = glinet("report", from_dicom.path, "--dicom", tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)
    assert "IM1: names another patient" in result.stderr


@pytest.mark.parametrize("kind", ["draft", "signed", "anonymous", "approved"])
@pytest.mark.parametrize("origin", ["study", "from_dicom"])
def test_independent_checkers_find_no_error(request, tmp_path, origin, kind):
    dciodvfy, dsrdump, study = program("dciodvfy"), program("dsrdump"), request.getfixturevalue(origin)
    score(study, range(1), count=1)
    if origin == "study":
        describe(study, Identity("A=b^c\\d, " + "ü" * 70, "7\\" * 40, sex="female", procedure="Colonoscopy"))
    values = {"Site": "sigmoid colon", "Size (mm)": "6,5", "Paris": "0-Is", "Histology": "a\\b\tc"}
    flag(study, 0, "polyp", "Полип ≥5mm\n\nsecond line", values)
    study.apply(Edit(after=(Photo(at(study, 0), "ileocaecal valve"),)))
    if kind != "draft":
        signing.sign(study, read_vocabulary())
    redaction = {"anonymous": Redaction(), "approved": Redaction(approved=frozenset([at(study, 0)]))}.get(kind)
    assert export(study.path, Targets(dicom=tmp_path / "out"), Options(redaction=redaction)) == []
    objects = {path: pydicom.dcmread(path) for path in (tmp_path / "out").iterdir()}
    assert sorted(dataset.Modality for dataset in objects.values()) == ["DOC", "ES", "ES", "SR"]
    for path, dataset in objects.items():
        verdict = subprocess.run([dciodvfy, path], capture_output=True, text=True, errors="replace").stderr
        assert [line for line in verdict.splitlines() if "Error" in line] == []
        assert dataset.get("PatientIdentityRemoved") == ("YES" if kind == "approved" else None)
        if dataset.Modality == "SR":
            dump = subprocess.run([dsrdump, "+Pl", path], capture_output=True, text=True, check=True).stdout
            assert all(words in dump for words in ('"Sigmoid colon"', '"6.5" (mm,UCUM', '"0-Is"'))
            assert ("Полип ≥5mm" in dump, dataset.VerificationFlag == "VERIFIED") == (not redaction, kind == "signed")
