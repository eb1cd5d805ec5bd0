import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from recordings import number_in, numbered, numbered_video, on_screen, write_video

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def painted(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def number_on_screen(doctor):
    viewer = doctor.workspace.viewer
    box = viewer.picture_to_view().mapRect(doctor.screen.decoded.image.rect())
    return number_in(painted(viewer)[max(box.top(), 0) : box.bottom(), max(box.left(), 0) : box.right()])


def turn_wheel(widget, at, notches, modifier=NONE):
    turn = QPoint(), QPoint(0, 120 * notches), Qt.MouseButton.NoButton, modifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(widget, QWheelEvent(at, at, *turn))


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.mpg", "mpeg2video")])
def test_viewer_finding_and_report_agree_on_the_frame(without_model, tmp_path, name, codec):
    doctor = without_model()
    doctor.drop(numbered_video(tmp_path / name, 250, codec=codec))
    doctor.wait(doctor.screen.player.times.complete.is_set)
    doctor.press("Space")
    doctor.click_timeline(6.02)
    assert number_on_screen(doctor) == 150
    doctor.press("Left", "Left", "Shift+Right", "Right")
    turn_wheel(doctor.workspace.viewer, QPointF(99, 99), -2)
    doctor.wait(lambda: doctor.screen.player.has_arrived)
    assert number_on_screen(doctor) == 176
    assert doctor.workspace.transport.position.text() == "00:07.0 / 00:09 · frame 176"

    doctor.press("F", "Return", "Ctrl+Left")
    assert number_on_screen(doctor) == 0
    text, (picture,) = doctor.export(tmp_path / "report.pdf")
    assert (number_in(np.asarray(picture.image)), f"{name} at 00:07.0, frame 176" in text) == (176, True)


def test_joined_parts_play_through_as_one(without_model, tmp_path):
    parts = [write_video(tmp_path / f"{s}.mp4", [numbered(n) for n in range(s, s + 10)]) for s in (0, 10)]
    doctor = without_model()
    with doctor.qtbot.waitSignal(doctor.screen.player.ended, timeout=30_000):
        doctor.window.opener.open(parts, join=True)
    assert (number_on_screen(doctor), doctor.screen.decoded.frame.index) == (19, 19)


def test_the_overlay_stays_on_its_pixels_through_zoom_and_pan(start, polyp_pictures, tmp_path):
    Image.fromarray(on_screen(polyp_pictures[8][10:530, 184:704], 700, 150, 1280, 720)).save(tmp_path / "a.png")
    doctor = start()
    doctor.drop(tmp_path / "a.png")
    doctor.await_analysis()
    viewer, attention = doctor.workspace.viewer, doctor.screen.prediction.attention
    rows, columns = np.nonzero(attention.on_picture((720, 1280)) > 127)
    lesion = [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]

    def overlay_box():
        shown = painted(viewer)
        doctor.press("H")
        rows, columns = np.nonzero(abs(shown - painted(viewer)).max(axis=2) > 40)
        doctor.press("H")
        back = viewer.picture_to_view().inverted()[0]
        return [*back.map(float(columns.min()), float(rows.min())), *back.map(columns.max() + 1.0, rows.max() + 1.0)]

    assert overlay_box() == pytest.approx(lesion, abs=4)
    peak = viewer.picture_to_view().map(QPointF(*attention.peak))
    turn_wheel(viewer, peak, 4, Qt.KeyboardModifier.ControlModifier)
    assert (viewer.picture_to_view().map(QPointF(*attention.peak)) - peak).manhattanLength() < 1
    QTest.mousePress(viewer, LEFT, NONE, QPoint(300, 200))
    QTest.mouseMove(viewer, QPoint(260, 130))
    QTest.mouseRelease(viewer, LEFT, NONE, QPoint(260, 130))
    assert (viewer.picture_to_view().map(QPointF(*attention.peak)) - peak).toPoint() == QPoint(-40, -70)
    assert overlay_box() == pytest.approx(lesion, abs=2)
    doctor.press("A")
    rows, columns = np.nonzero(attention.on_picture((720, 1280)) > 50)  # the heat map fades in about here
    assert overlay_box() == pytest.approx([columns.min(), rows.min(), columns.max(), rows.max()], abs=10)
