"""Review, correct, train, compare, activate, analyse again, go back. The models are small, the process is real."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest
from safetensors.numpy import load_file

from glinet.modelfile import read_card, write_model
from glinet_desktop.study.data_folder import data_folder
from lessons import spots, with_disc

BROWN = 110, 45, 25


@pytest.fixture
def doctor(start, small_model):
    """With the small model imported and in use."""
    doctor = start()
    doctor.press("Ctrl+4")
    doctor.click("Import")
    doctor.choose_path(small_model)
    doctor.click("Use this model")
    return doctor


def set_up_training(doctor, epochs):
    setup = doctor.window.train.setup
    doctor.click("Advanced")
    doctor.dialog().base.setCurrentIndex(1)
    doctor.dialog().epochs.setValue(epochs)
    doctor.click("OK")
    QTest.keyClicks(setup.name, "Ward <4>")
    doctor.wait(lambda: not doctor.window.train.run.mode)
    assert "It will take about" in setup.summary.text()


def await_end(doctor):
    doctor.wait(lambda: not doctor.window.train.run.mode)
    assert doctor.window.train.run.failure == ""
    doctor.await_errands()


def test_corrections_teach_a_new_model_and_the_old_one_is_still_there(doctor, tmp_path, home):
    page = doctor.window.train
    for patient in range(4):  # each has two spots, and two brown specks that the model takes for spots
        (folder := tmp_path / str(patient)).mkdir()
        for number, colour in enumerate([(150, 30, 40), BROWN] * 2):
            Image.fromarray(with_disc(100 + 4 * patient + number, 96, colour).picture).save(folder / f"{number}.png")
        doctor.drop(folder)
        doctor.await_analysis()
        assert doctor.states() == ["To review"] * 4
        doctor.press("Return", "X", "Return", "X")

    doctor.press("Ctrl+4")
    doctor.click("My reviewed studies")
    set_up_training(doctor, epochs=120)
    classes = page.setup.classes
    assert [classes.topLevelItem(row).text(0) for row in range(2)] == ["no-lesion", "spot"]
    page.setup.go.click()
    doctor.wait(lambda: len(page.progress.steps) > 2)
    assert " left" in page.progress.state.text()
    doctor.press("Ctrl+2", "Up", "N")
    doctor.type("reviewed meanwhile\r")
    doctor.press("Ctrl+4")
    await_end(doctor)

    assert doctor.read(page.models.models)[1:] == [
        "spots, In use · Locally trained · 2 classes",
        "Ward <4>, Locally trained · 2 classes",
    ]
    assert "Normal pictures flagged 1.00 0.00" in page.result.accessibleDescription()
    (folder := tmp_path / "next patient").mkdir()
    for number, colour in enumerate([(150, 30, 40), BROWN]):
        Image.fromarray(with_disc(200 + number, 96, colour).picture).save(folder / f"{number}.png")
    doctor.drop(folder)
    for row, events in ((2, 1), (1, 2)):
        doctor.press("Ctrl+4")
        doctor.await_errands()
        doctor.click_row(page.models.models, row)
        doctor.click("Use this model")
        doctor.press("Ctrl+2")
        doctor.await_analysis()
        card = doctor.screen.analyser.card
        assert len(doctor.events()) == events
        assert doctor.screen.prediction.judgement == doctor.review.study.result(doctor.screen.source, 0).score.judgement
        text, _ = doctor.export(tmp_path / f"{row}.pdf")
        assert f"{card.name} ({card.sha256[:12]}, locally trained)" in text

    assert {path.suffix for path in home.glob("training/**/*") if path.is_file()} <= {".json", ".png"}
    doctor.window.library.delete(doctor.window.library.reviewed()[0])
    assert list(home.glob("training/*")) == []


def test_a_killed_run_goes_on_in_the_next_window_and_ends_as_an_unbroken_one(
    doctor, start, glinet, small_model, tmp_path
):
    table, page = spots(tmp_path / "data"), doctor.window.train
    doctor.click("Add file")
    doctor.choose_path(table)
    set_up_training(doctor, epochs=30)
    page.setup.go.click()
    doctor.wait(lambda: len(page.progress.steps) > 2)
    page.run._process.kill()
    doctor.wait(lambda: "ended unexpectedly" in page.progress.state.text())
    doctor.window.close()

    doctor = start()
    assert doctor.screen.analyser.model.parent == data_folder() / "models"
    doctor.press("Ctrl+4")
    doctor.click("Resume")
    await_end(doctor)
    doctor.click("Export")
    doctor.choose_path(tmp_path / "resumed.safetensors")
    assert glinet("train", table, "--from", small_model, "--epochs", 30, "--out", tmp_path / "whole").exit_code == 0
    resumed, whole = load_file(tmp_path / "resumed.safetensors"), load_file(tmp_path / "whole")
    assert all(np.array_equal(resumed[name], whole[name]) for name in whole)


def test_deleting_a_study_ends_its_training_and_removes_its_copies_and_features(doctor, tmp_path, home):
    Image.fromarray(with_disc(0, 96).picture).save(tmp_path / "a.png")
    doctor.drop(tmp_path / "a.png")
    doctor.await_analysis()
    doctor.press("Return", "Ctrl+4")
    doctor.click("My reviewed studies")
    set_up_training(doctor, epochs=1000)
    doctor.window.train.setup.go.click()
    doctor.wait(lambda: doctor.window.train.progress.steps)
    assert {".png", ".safetensors"} <= {path.suffix for path in home.glob("training/**/*")}
    assert len(doctor.studies()) == 1
    doctor.click_row(doctor.window.worklist.table, 0)
    doctor.press("Ctrl+Del")
    doctor.click("Delete")
    doctor.await_errands()
    assert (doctor.window.train.run.mode, list(home.glob("training/*"))) == (None, [])


def test_a_damaged_model_is_refused_by_name(without_model, small_model, tmp_path, home):
    (tmp_path / "gift.safetensors").write_bytes(small_model.read_bytes()[:-2] + b"??")
    doctor = without_model()
    doctor.press("Ctrl+4")
    doctor.click("Import")
    doctor.choose_path(tmp_path / "gift.safetensors")
    assert "gift.safetensors: is damaged" in doctor.window.banner.text.text()
    assert not list(home.glob("models/*"))


def test_the_review_window_takes_a_model_of_23_classes(start, small_model, tmp_path):
    card, tensors = read_card(small_model), load_file(small_model)
    rows = [0, *[1] * 22]
    tensors |= {name: value[rows] for name, value in tensors.items() if "memory." in name or "head.classifier" in name}
    names = ("plain", *(f"ulcerative-colitis-grade-{number}" for number in range(22)))
    write_model(tmp_path / "many", replace(card, classes=names, outlined=(), threshold=0.99), tensors)
    table = spots(tmp_path / "data")
    doctor = start(model=tmp_path / "many")
    doctor.drop(*(table.with_name(f"{number}.png") for number in (0, 1)))
    doctor.await_analysis()
    assert doctor.workspace.caption.remark.text().startswith("None of the model's 22 findings suggested")
    doctor.press("Down")
    assert len(doctor.workspace.event_panel.scores.scores) == 5
    assert doctor.window.minimumSizeHint().width() <= 1366
    doctor.press("Return")
    text, _ = doctor.export(tmp_path / "report.pdf")
    assert "1. Ulcerative-colitis-grade-" in text
