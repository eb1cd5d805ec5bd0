"""The two examinations that the window is made for, with the real model, by keys and clicks."""

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from glinet_desktop.study.study import Study
from recordings import write_video


def name_the_patient(doctor):
    doctor.type("Doe, Jane\tA77\t1961-03-27\r")


def sign(doctor):
    dialog = doctor.dialog()
    assert not dialog.go.isEnabled()
    doctor.click("These pictures are of this patient")
    doctor.type("\tDr Roe\r")
    assert doctor.window.header.state.text().startswith("Signed by Dr Roe")


def test_a_colonoscopy_from_the_drop_to_the_hospital_record(start, polyp_pictures, plain_picture, tmp_path):
    quiet, seen = [plain_picture] * 60, [polyp_pictures[8]] * 10
    pictures = [*quiet, *seen, *quiet, *seen, *quiet, *seen, *quiet]
    doctor = start()
    doctor.drop(write_video(tmp_path / "colon.mkv", pictures, options={"qp": "0", "preset": "ultrafast"}))
    assert doctor.player.is_playing

    doctor.press("K")
    doctor.click_timeline(0.42)
    doctor.press("M", "Return", "Return")  # this is a colonoscopy; caecum reached
    doctor.press("C", "Return", "Right", "C", "Return")
    doctor.click_timeline(10.42)
    doctor.press("M", "Return")
    procedure = doctor.workspace.procedure
    assert procedure.duration.text() == "00:10"
    assert doctor.read(procedure.slots) == ["Appendiceal orifice", "Ileocaecal valve"]

    doctor.await_analysis()
    assert doctor.states() == ["To review"] * 3
    doctor.click_row(doctor.workspace.event_panel.events, 0)
    doctor.press("Return", "S", "Return")
    doctor.click("Not a lesion")
    assert doctor.states() == ["Confirmed", "Seen again", "Not a lesion"]

    doctor.press("Up", "Up", "E")
    doctor.type("sig\t6\t0-Isp\t\t\tcold s\r")
    doctor.click_timeline(9.42)
    doctor.press("3", "N")
    doctor.type("missed by the model\r")
    doctor.press("P")
    for name in ("Boston right", "Boston transverse", "Boston left"):
        procedure.form.controls[name].setFocus()
        doctor.type("3\r")
    assert procedure.boston.text().startswith("Boston: 9 of 9")

    doctor.click_timeline(0)
    doctor.press("]", "]", "Space")
    doctor.wait(lambda: doctor.player.at_end and not doctor.player.is_playing)
    assert doctor.player.speed == 4

    doctor.click("Report")
    doctor.window.report.form.controls["Impression"].setFocus()
    doctor.type("One polyp.")
    doctor.wait(lambda: "Impression: One polyp." in doctor.window.report.desk.accessibleDescription())
    assert doctor.window.report.pages[0].pixmap().height() > 1000
    doctor.click("Sign")
    name_the_patient(doctor)
    assert doctor.dialog().points.text() == "Nothing is left open."
    sign(doctor)

    text, _ = doctor.export(tmp_path / "report.pdf")
    doctor.click("Copy as text")
    doctor.await_errands()
    for record in (text, " ".join(QGuiApplication.clipboard().text().split())):
        assert "1. Polyp in the sigmoid colon, 6 mm, Paris 0-Isp, removed by cold snare." in record
        assert "2. Ulcer. missed by the model" in record
        assert "Signed by Dr Roe" in record
        assert "draft" not in record.lower()
    assert [(row.name, row.findings, row.state) for row in doctor.studies()] == [("Doe, Jane", 2, "signed")]


def test_forty_gastroscopy_stills(start, polyp_pictures, plain_picture, tmp_path):
    (folder := tmp_path / "stills").mkdir()
    for number in range(40):
        picture = polyp_pictures[8] if number in (12, 13, 30) else plain_picture
        Image.fromarray(np.ascontiguousarray(picture[::2, number % 2 :: 2])).save(
            folder / f"IMG{number}.jpg", quality=95, comment=str(number)
        )
    doctor = start()
    doctor.drop(folder)
    doctor.await_analysis()
    panel = doctor.workspace.sources
    assert doctor.read(panel.grid) == [f"{'Polyp? · ' * (n in (12, 13, 30))}IMG{n}.jpg" for n in range(40)]

    doctor.press("C", "2", "Return")  # this is a gastroscopy; the first gap
    doctor.press("C", "Return", "C", "4", "C", "Return", "P")
    slots = doctor.workspace.procedure.slots
    doctor.click_row(slots, 7)
    assert [line for line in doctor.read(slots) if "no photo" not in line] == [
        *("Proximal oesophagus", "Distal oesophagus", "Cardia and fundus retroflexed", "Lesser curve", "Antrum")
    ]
    assert doctor.workspace.procedure.gaps.text() == "5 missing"

    doctor.click_row(panel.grid, 1)
    doctor.press("5", "E")
    doctor.type("low\tB\r")
    panel.filter.setFocus()
    doctor.type("To\r")
    assert len(doctor.read(panel.grid)) == 3
    doctor.click_row(panel.grid, 0)
    doctor.click_row(panel.grid, 1, Qt.KeyboardModifier.ControlModifier)
    doctor.click("Not a lesion 2")
    assert doctor.screen.source.file.name == "IMG30.jpg"
    doctor.press("Return", "Ctrl+S")
    name_the_patient(doctor)
    assert "No photo of: Z-line, greater curve" in doctor.dialog().points.text()
    sign(doctor)

    text, pictures = doctor.export(tmp_path / "report.pdf")
    for words in (
        "Gastroscopy report",
        "1. Oesophagitis in the lower oesophagus, Los Angeles grade B.",
        "2. Polyp.",
        "1 confirmed, 2 dismissed, 0 undecided",
        "It does not look for: mass, ulcer",
    ):
        assert words in text
    assert pictures
    with Study(doctor.review.study.path) as study:
        assert len(study.store.pictured_frames()) == 8
