import shutil

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel

from glinet_desktop.study.study import Study
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.details_dialog import DetailsDialog
from recordings import dicom, mucosa, save


def test_open_confirm_reopen_export(start, polyp_video, tmp_path):
    video = shutil.copy(polyp_video, tmp_path / "colonoscopy.mp4")
    doctor = start()
    doctor.drop(video)
    assert doctor.screen.player.is_playing
    doctor.await_analysis()
    assert doctor.window.status.device.text().endswith("on CPU")
    assert doctor.workspace.caption.suggestion.text().startswith("Polyp suggested")
    assert doctor.states() == ["To review"]

    doctor.press("Return", "N")
    doctor.type("flat, 4 x 5 mm")  # f, a and x are keys too, but not here
    path = doctor.review.study.path
    with Study(path) as on_disk:
        assert [(finding.term, finding.note) for finding in on_disk.findings] == [("polyp", "flat, 4 x 5 mm")]
    doctor.window.close()

    doctor = start()
    doctor.drop(video)
    assert doctor.review.study.path == path
    assert doctor.events()[0].endswith("Confirmed · flat, 4 x 5 mm")
    doctor.window.close()

    video.unlink()
    doctor = start()
    doctor.drop(path)
    assert "colonoscopy.mp4: No such file" in doctor.screen.error
    doctor.press("Down")
    doctor.wait(lambda: doctor.screen.prediction)
    assert doctor.screen.decoded.frame.index == doctor.review.study.findings[0].at.frame
    text, pictures = doctor.export(tmp_path / "report.pdf")
    assert "1. Polyp. flat, 4 x 5 mm" in text
    assert "With the overlay" in text
    assert "1 confirmed, 0 dismissed, 0 undecided" in text
    assert pictures[0].image.size == (720, 540)


def test_stills_are_decided_one_key_each_and_undone(start, polyp_pictures, tmp_path):
    for number in range(3):
        Image.fromarray(polyp_pictures[4 * number + 4]).save(tmp_path / f"{number}.png")
    (tmp_path / "broken.jpg").write_bytes(b"")
    doctor = start()
    doctor.drop(tmp_path)
    assert "broken.jpg: is empty" in doctor.window.banner.text.text()
    doctor.await_analysis()

    doctor.press("Return", "X")
    assert (doctor.states(), doctor.screen.source.file.name) == (["Confirmed", "Not a lesion", "To review"], "2.png")
    doctor.press("Ctrl+Z")
    assert (doctor.states(), doctor.screen.source.file.name) == (["Confirmed", "To review", "To review"], "1.png")
    doctor.press("Up", "Del", "Down", "Down", "X")
    assert doctor.states() == ["To review", "To review", "Not a lesion"]
    text, _ = doctor.export(tmp_path / "report.pdf")
    assert "No findings have been recorded" in text
    assert text.count("Polyp suggested") == 2


def test_analysis_can_be_cancelled_and_goes_on_where_it_stopped(start, long_video):
    doctor = start()
    doctor.drop(long_video)
    doctor.press("Space")
    doctor.wait(lambda: doctor.screen.source.scores)
    doctor.window.commands["cancel"].trigger()
    scores = doctor.screen.source.scores
    assert doctor.window.status.activity.text().startswith("Analysis stopped at")

    doctor.press("Ctrl+Right")
    doctor.wait(lambda: doctor.screen.prediction)
    assert doctor.screen.source.scores is scores, "stopping on a frame shows its result, and stores none"

    doctor.window.commands["resume"].trigger()
    doctor.wait(lambda: len(doctor.screen.source.scores) > len(scores))
    assert doctor.screen.analyser.state is State.RUNNING
    path, count = doctor.review.study.path, len(doctor.screen.source.scores)
    doctor.window.close()
    with Study(path) as study:
        scores = study.sources[0].scores
        assert (len(scores), scores.covered) == (count, scores.end)
        assert study.unanalysed() == study.sources


def test_patients_open_as_separate_studies_and_cannot_be_mixed(without_model, tmp_path):
    jane = save(dicom(mucosa(), PatientID="A7", PatientName="<b>Doe^Jane", StudyDate="20240201"), tmp_path / "1")
    rita = save(dicom(mucosa(seed=1), PatientID="B8", PatientName="Roe & Co^Rita"), tmp_path / "2")
    doctor = without_model()
    doctor.drop(jane, rita)
    header = doctor.window.header
    assert (header.name.text(), header.facts.text()) == ("<b>Doe, Jane", "ID A7 · 2024-02-01")
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in doctor.window.findChildren(QLabel))
    doctor.window.opener.add([rita])
    doctor.wait(lambda: any("2: belongs to another patient" in message for message in doctor.window.banner.messages))
    assert len(doctor.review.study.sources) == 1

    assert len(doctor.studies()) == 2
    doctor.press("Ctrl+F")
    doctor.type("rita")
    doctor.press("Return", "Return")
    assert header.name.text() == "Roe & Co, Rita"


def test_typed_details_are_saved_and_an_ambiguous_date_is_not_guessed(without_model, polyp_video):
    doctor = without_model()
    doctor.drop(polyp_video)
    doctor.press("Ctrl+I")
    dialog = doctor.window.findChild(DetailsDialog)
    QTest.keyClicks(dialog.fields["name"], "Jane Doe")
    QTest.keyClicks(dialog.fields["birth_date"], "01/02/1961\r")
    assert "year, month and day" in dialog.complaint.text()
    dialog.fields["birth_date"].setText("1961-02-01")
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    with Study(doctor.review.study.path) as study:
        assert (study.name, study.details.identity.birth_date) == ("Jane Doe", "1961-02-01")


def test_a_failed_save_is_said_at_once_and_the_typed_note_stays(without_model, polyp_video):
    doctor = without_model()
    doctor.drop(polyp_video)
    doctor.press("F")
    database = doctor.review.study.store._db
    database.execute("PRAGMA query_only = ON")
    doctor.type("red spot")
    assert doctor.window.status.unsaved.isVisible()
    assert "could not be saved" in doctor.window.banner.text.text()
    database.execute("PRAGMA query_only = OFF")
    doctor.type("!")
    assert doctor.window.status.saved.isVisible()
    assert doctor.review.study.findings[0].note == "red spot!"


def test_the_demo_is_labelled_and_the_notice_is_shown_once(without_model):
    doctor = without_model()
    assert "not a medical device" in doctor.window.notice.text.text()
    QTest.mouseClick(doctor.window.notice.ok, Qt.MouseButton.LeftButton)
    doctor.window.commands["demo"].trigger()
    doctor.wait(lambda: doctor.screen.decoded)
    assert doctor.window.header.name.text() == "Synthetic demo, not a patient"
    doctor.window.close()
    doctor = without_model()
    assert not doctor.window.notice.isVisible()
    assert doctor.studies()[0].name.startswith("Synthetic demo")
