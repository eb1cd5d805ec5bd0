import sys
import threading

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from glinet_desktop.media.identity import Identity
from glinet_desktop.ui.error_log import report_errors
from recordings import numbered_video
from studies import describe, study_of


def test_a_days_recordings_are_analysed_in_the_background(start, tmp_path):
    doctor = start()
    doctor.wait(doctor.window.worklist.welcome.isVisible)
    doctor.drop(*(numbered_video(tmp_path / f"{count}.mp4", count) for count in (3, 4, 5)))
    doctor.wait(lambda: [entry.summary.analysed for entry in doctor.window.library.listings()] == [1, 1, 1])
    assert sorted((row.name, row.state) for row in doctor.studies()) == [(f"{n}.mp4", "new") for n in (3, 4, 5)]


def test_search_sort_and_delete(without_model, tmp_path, home):
    for count, name in enumerate(("Müller, Eva", "Abel, Tom", "Muller, Zoe"), 2):
        with study_of(home / f"studies/{count}.glinet", numbered_video(tmp_path / f"{count}.mp4", count)) as study:
            describe(study, Identity(name))
    doctor = without_model()
    assert len(doctor.studies()) == 3
    doctor.press("Ctrl+Right", "Ctrl+Space")
    assert [row.name for row in doctor.studies()] == ["Abel, Tom", "Muller, Zoe", "Müller, Eva"]
    doctor.press("Ctrl+F")
    doctor.type("muller")
    assert len(doctor.studies()) == 2
    doctor.press("Return", "Return")
    assert doctor.window.header.name.text() == "Muller, Zoe"
    doctor.press("F", "Ctrl+1", "Ctrl+Del")
    assert "Muller, Zoe" in doctor.dialog().text()
    doctor.press("Return")
    assert len(doctor.studies()) == 2, "Enter cancels"
    doctor.press("Ctrl+Del")
    doctor.click("Delete")
    doctor.await_errands()
    assert [row.name for row in doctor.studies()] == ["Müller, Eva"]
    assert not any(b"Zoe" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert len(list(tmp_path.glob("*.mp4"))) == 3


def test_a_backup_is_imported_and_its_moved_recording_found(scored, without_model, tmp_path):
    scored.press("Down", "Return")
    scored.menu("Save a copy")
    scored.choose_path(tmp_path / "backup.glinet")
    scored.window.close()
    (tmp_path / "disc").mkdir()
    (tmp_path / "a.mp4").rename(tmp_path / "disc/other name")
    doctor = without_model()
    doctor.menu("Import a study")
    doctor.choose_path(tmp_path / "backup.glinet")
    doctor.wait(lambda: "Find moved files" in doctor.screen.error)
    doctor.menu("Find moved files")
    doctor.choose_path(tmp_path / "disc")
    doctor.wait(lambda: doctor.screen.decoded)
    assert doctor.states() == ["Confirmed", "To review", "To review"]


def test_an_unexpected_error_gives_a_plain_dialog_and_a_log_without_patient_data(without_model, home, monkeypatch):
    doctor, patient = without_model(), "Doe, Jane"
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    report_errors(doctor.window)
    QTimer.singleShot(0, lambda: {}[patient])
    text, log = doctor.dialog(QMessageBox).text(), (home / "errors.log").read_text()
    doctor.click("Close")
    assert (text.startswith("Something unexpected"), "KeyError" in text) == (True, False)
    assert ("KeyError" in log, "window/test_worklist.py" in log, "Doe" in log + text) == (True, True, False)
