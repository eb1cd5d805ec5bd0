import io

import numpy as np
import pydicom
import pytest
from PIL import Image, ImageDraw, ImageFont
from pydicom import uid
from pypdf import PdfReader

from glinet_desktop.media.dicom_header import FILING
from glinet_desktop.media.identity import Identity
from glinet_desktop.study import edits
from glinet_desktop.study.records import Details
from glinet_desktop.study.study import Study
from recordings import dicom, mucosa, save

PATIENT = {
    "SpecificCharacterSet": "ISO_IR 144",
    "PatientName": "Иванова^Анна",
    "PatientID": "ZQ4711",
    "PatientBirthDate": "19610327",
    "StudyInstanceUID": "1.2.3.4711",
    "StudyDate": "20240201",
    "AccessionNumber": "ACC4711",
}


def reviewed(glinet, source, note="", details=None):
    path = source.with_name("s.glinet")
    assert glinet("analyze", source, "--study", path).exit_code == 0
    with Study(path) as study:
        study.apply(edits.flag(0, 0, 0))
        study.apply(edits.write_note(study.findings[0], note))
        if details:
            study.apply(edits.describe(study.details, details))
    return path


def exported(glinet, study, folder, *options):
    assert glinet("report", study, "--dicom", folder, *options).exit_code == 0
    return sorted(map(pydicom.dcmread, folder.iterdir()), key=lambda dataset: dataset.SeriesNumber)


def test_report_and_key_frame_are_filed_under_the_sources_patient_and_study(glinet, tmp_path):
    source = dicom(mucosa(), **PATIENT)
    study = reviewed(glinet, save(source, tmp_path / "IM1"))
    document, capture = exported(glinet, study, tmp_path / "out")
    assert (document.SOPClassUID, capture.SOPClassUID) == (uid.EncapsulatedPDFStorage, uid.SecondaryCaptureImageStorage)
    for keyword in FILING:
        assert document[keyword].value == capture[keyword].value == source.get(keyword, "")
    assert "Иванова, Анна" in PdfReader(io.BytesIO(document.EncapsulatedDocument)).pages[0].extract_text()
    assert np.array_equal(capture.pixel_array, mucosa())


def test_a_study_without_dicom_keeps_the_identifiers_that_it_is_given(glinet, tmp_path):
    Image.fromarray(mucosa()).save(tmp_path / "a.png")
    study = reviewed(glinet, tmp_path / "a.png", details=Details(Identity("Doe, Jane", "A7", "1961-03-27")))
    first, second = (exported(glinet, study, tmp_path / name)[0] for name in "ab")
    assert (first.PatientName, first.PatientID, first.PatientBirthDate) == ("Doe^Jane", "A7", "19610327")
    assert first.StudyInstanceUID == second.StudyInstanceUID


def test_nothing_is_filed_under_a_patient_whom_the_report_does_not_name(glinet, tmp_path):
    study = reviewed(glinet, save(dicom(mucosa(), **PATIENT), tmp_path / "IM1"), details=Details(Identity("Roe", "B8")))
    result = glinet("report", study, "--dicom", tmp_path / "out")
    assert (result.exit_code, (tmp_path / "out").exists()) == (1, False)
    assert "IM1: names another patient" in result.stderr


@pytest.mark.parametrize("is_endoscopy", [True, False])
def test_an_anonymised_report_holds_no_planted_identifier(glinet, tmp_path, polyp_pictures, is_endoscopy):
    image = Image.fromarray(polyp_pictures[8]) if is_endoscopy else Image.new("RGB", (720, 540), "grey")
    ImageDraw.Draw(image).text((260, 100), "IVANOVA ZQ4711", "white", ImageFont.load_default(18))
    study = reviewed(glinet, save(dicom(np.asarray(image), **PATIENT), tmp_path / "ivanova-4711"), note="Call ZQ4711")
    document, *captures = exported(glinet, study, tmp_path / "out", "--anonymize", "--pdf", tmp_path / "r.pdf")
    pdf = PdfReader(tmp_path / "r.pdf")
    texts = [page.extract_text() for page in pdf.pages] + [str(pdf.metadata)]
    texts += [str(e.value) for dataset in (document, *captures) for e in dataset if e.VR not in ("OB", "OW", "UI")]
    for secret in ("Иванова", "ivanova", "ZQ4711", "ACC4711", "19610327", "1961-03-27", "20240201", "2024-02-01"):
        assert secret not in " ".join(texts)
    assert pdf.metadata.creation_date.year == 1970
    assert {dataset.StudyInstanceUID for dataset in captures} <= {document.StudyInstanceUID} != {"1.2.3.4711"}
    assert "PatientIdentityRemoved" not in document
    assert len(captures) == is_endoscopy
    assert not any(capture.pixel_array[104:118, 260:400].any() for capture in captures)
