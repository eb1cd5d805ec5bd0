import numpy as np
import pydicom
from pypdf import PdfReader
from PySide6.QtCore import QTimer
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from archives import Archive
from glinet_desktop.export.unit import Unit, read_unit, write_unit
from glinet_desktop.ui.redaction_dialog import RedactionDialog
from recordings import PATIENT, dicom, mucosa, write_video
from studies import describe, flag, score, study_of


def test_an_existing_pdf_is_replaced_only_after_a_question(scored, tmp_path):
    (tmp_path / "report.pdf").write_text("mine")
    asked = []

    def decline():
        asked.append(box := scored.dialog(QMessageBox))
        box.reject()

    scored.press("Ctrl+E")
    QTimer.singleShot(200, decline)
    scored.choose_path(tmp_path / "report.pdf")
    scored.dialog().reject()
    assert (len(asked), (tmp_path / "report.pdf").read_text()) == (1, "mine")


def test_printing_gives_the_reports_pages(scored, tmp_path):
    scored.press("Ctrl+P")
    dialog = scored.dialog(QPrintDialog)
    dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
    dialog.done(QPrintDialog.DialogCode.Accepted)
    scored.await_errands()
    (image,) = PdfReader(tmp_path / "printed.pdf").pages[0].images
    assert image.image.height > 3000


def test_only_what_was_seen_and_approved_claims_to_be_anonymous(without_model, tmp_path):
    video = write_video(tmp_path / "a.mp4", [mucosa(320, 240, seed) for seed in range(9)])
    with study_of(tmp_path / "a.glinet", video) as study:
        score(study, range(9), count=9)
        describe(study)
        for frame in (2, 6):
            flag(study, frame, "polyp")
    doctor = without_model()
    doctor.drop(study.path)
    doctor.press("Ctrl+Shift+E")
    for text in ("DICOM", "MP4", "Anonymise", "Continue"):
        doctor.click(text)
    dialog = doctor.dialog(RedactionDialog)
    assert not dialog.go.isEnabled()
    doctor.click("Add a box")
    doctor.press("Return")
    for text in ("Next", "Leave this picture out", "Approve"):
        doctor.click(text)
    (tmp_path / "out").mkdir()
    doctor.choose_path(tmp_path / "out")
    folder = tmp_path / "out/Anonymous study"
    objects = list(map(pydicom.dcmread, folder.glob("dicom/*")))
    assert [dataset.PatientIdentityRemoved for dataset in objects] == ["YES"] * 3
    (picture,) = (dataset.pixel_array for dataset in objects if "PixelData" in dataset)
    assert (picture[102:138, 136:184].any(), np.mean(picture.any(axis=2)) > 0.9) == (False, True)
    assert [path.name for path in folder.glob("clips/*")] == ["finding-1.mp4"]


def test_set_up_the_pacs_then_search_retrieve_and_send(without_model):
    with Archive([dicom(mucosa(), **PATIENT, Modality="ES")]).serving() as archive:
        wanted = read_unit()
        write_unit(Unit())
        doctor = without_model()
        doctor.press("Ctrl+G")
        dialog = doctor.dialog()
        dialog.pacs["host"].setFocus()
        doctor.type("127.0.0.1")
        dialog.pacs["port"].setValue(archive.port)
        QTest.keyClicks(dialog.pacs["title"], "ARCHIVE")
        doctor.click("Test")
        doctor.wait(lambda: dialog.outcome.text() == "The PACS answers.")
        doctor.click("Save")
        assert read_unit() == wanted

        doctor.press("Ctrl+G")
        dialog = doctor.dialog()
        QTest.keyClicks(dialog.patient_id, "ZQ4711\r")
        doctor.wait(lambda: dialog.table.rows)
        doctor.click_row(dialog.table, 0)
        doctor.click("Retrieve")
        doctor.wait(lambda: doctor.screen.decoded)
        assert doctor.window.header.name.text() == "Иванова, Анна"

        doctor.menu("Send to PACS")
        assert "NOT SIGNED" in doctor.dialog().text()
        doctor.press("Return")
        doctor.await_errands()
        assert archive.stored == {}
        doctor.menu("Send to PACS")
        doctor.click("Send the draft")
        doctor.await_errands()
    assert [dataset.StudyInstanceUID for dataset in archive.stored.values()] == ["1.2.3.4711"]
    assert "1 object arrived at the PACS." in doctor.window.banner.messages
