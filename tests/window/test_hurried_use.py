"""Keys pressed at random, faster than the window can answer, while the analysis runs."""

import os
import random

import pytest
from PIL import Image
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from glinet_desktop.study.pictures import missing_copies
from glinet_desktop.study.study import Study
from recordings import numbered_video

MOVES = ["Space", "Left", "Right", "Right", "Shift+Left", "Ctrl+Right", "Up", "Down", "Down", "]", "[", "H", "A"]
MOVES += ["J", "L", "R", "O", "G", "P", "Shift+F", "Shift+Down", "Tab", "+", "-"]
EDITS = ["Return", "Return", "X", "F", "N", "Esc", "Del", "Ctrl+Z", "Ctrl+Y"]
EDITS += ["Return", "Esc", "Esc", "S", "T", "2", "E", "B", "W", "U", "C", "M", ".", ","]


@pytest.mark.parametrize("seed", range(int(os.environ.get("GLINET_HURRIED_ROUNDS", "2"))))
def test_the_overlay_is_always_the_frames_own_and_all_work_is_saved(start, polyp_video, polyp_pictures, tmp_path, seed):
    Image.fromarray(polyp_pictures[3]).save(tmp_path / "a.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "a.png").read_bytes()[:999])
    others = [tmp_path / "a.png", tmp_path / "cut.png", numbered_video(tmp_path / "b.ts", 20)]
    doctor, rng, strays = start(), random.Random(seed), []
    screen = doctor.screen

    def check_screen():
        if screen.decoded and screen.decoded.request.file != screen.source.file:
            strays.append("another source's picture")
        result = screen.prediction and screen.study.result(screen.source, screen.decoded.frame.index)
        is_final = result and not result.score.judgement.screened
        if is_final and result.score.judgement.suspicion != pytest.approx(
            screen.prediction.judgement.suspicion, abs=0.02
        ):
            strays.append("another frame's result")

    screen.changed.connect(check_screen)
    doctor.drop(polyp_video)
    doctor.window.opener.add(others)
    doctor.wait(lambda: doctor.review.items)
    for _ in range(400):
        if rng.random() < 0.06:
            screen.show(rng.choice(doctor.review.study.sources), play=True)
        QTest.keySequence(doctor.focus, QKeySequence(rng.choice(MOVES + EDITS)))
        doctor.qtbot.wait(rng.choice([0, 0, 1, 25]))
    study = doctor.review.study
    assert study.done or study.undone
    doctor.window.close()
    assert strays == []
    with Study(study.path) as saved:
        assert saved.records == study.records
        assert missing_copies(saved) == []
