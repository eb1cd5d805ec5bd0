from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAccessible, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from glinet_desktop.study.records import Decision
from glinet_desktop.study.study import Study
from glinet_desktop.study.vocabulary import read_vocabulary
from glinet_desktop.ui.form import Choice
from studies import describe, flag


def test_the_slider_regroups_at_once_and_keeps_every_decision(scored):
    scored.press("Down", "Return", "X", ".")
    assert scored.states() == ["Confirmed", "Not a lesion", "To review", "To review"]
    scored.click_row(scored.workspace.event_panel.events, 2)
    scored.press("2", ",", ",")
    assert [line.partition(",")[0] for line in scored.events()] == ["Polyp", "Polyp?", "Mass", "Polyp?"]
    scored.menu("Events by score")
    assert scored.events()[-1].startswith("Mass")


def test_every_value_of_the_vocabulary_can_be_typed(qtbot):
    vocabulary = read_vocabulary()
    fields = [*vocabulary.finding_fields, *(field for kind in vocabulary.procedures for field in kind.fields)]
    for choices in (*(field.choices for field in fields), *(kind.sites for kind in vocabulary.procedures)):
        for value in choices:
            qtbot.addWidget(control := Choice(choices))
            QTest.keyClicks(control, value.lower())
            assert control.currentText() == value


def test_boxes_and_dismissals_are_kept_with_their_frames(scored):
    viewer = scored.workspace.viewer
    scored.press("Down", "X", "B")
    for send, point in ((QTest.mousePress, (100, 70)), (QTest.mouseMove, (40, 30)), (QTest.mouseRelease, (40, 30))):
        where = viewer.picture_to_view().map(QPointF(*point)).toPoint()
        send(viewer, where) if send is QTest.mouseMove else send(viewer, Qt.MouseButton.LeftButton, pos=where)
    scored.press("W", "Right", "Shift+Down", "Return")
    path, frame = scored.review.study.path, scored.player.index
    scored.window.close()
    with Study(path) as study:
        ((box, arrow),) = (finding.shapes for finding in study.findings)
        assert [round(value) for value in (*box.start, *box.end)] == [40, 30, 100, 70]
        assert (box.at.frame, arrow.kind, arrow.at.frame) == (frame, "arrow", frame)
        assert {decision.at[:2] for decision in study.all(Decision)} == study.store.pictured_frames()
        assert [decision.finding for decision in study.all(Decision)].count(None) == 1


def test_a_signed_study_takes_no_key_until_it_is_amended(scored):
    describe(scored.review.study)
    scored.press("Down", "Return", "Ctrl+S")
    assert "2 suggestions not decided" in scored.dialog().points.text()
    scored.click("These pictures")
    scored.type("\tDr Roe\r")
    scored.press("X", "F", "1", ".", "Ctrl+Z")
    assert scored.states() == ["Confirmed", "To review", "To review"]
    scored.click("Amend")
    scored.type("second look\r")
    scored.press("X")
    assert (scored.states()[1], scored.window.header.state.text()) == ("Not a lesion", "Being amended")
    scored.menu("Audit trail")
    lines = scored.dialog().findChild(QPlainTextEdit).toPlainText().splitlines()
    assert lines[0].endswith(f"Dr Roe · {scored.review.study.model.signature}")
    assert ("not a lesion" in lines[1], "second look" in lines[3]) == (True, True)


def test_another_windows_finding_appears(scored):
    with Study(scored.review.study.path) as other:
        flag(other, 60, "ulcer")
    scored.wait(lambda: "Flagged" in scored.states())


def test_a_pedals_key_and_the_layout_are_remembered(scored, without_model):
    scored.press("O", "?")
    field = scored.dialog().fields["confirm"]
    field.setFocus()
    QTest.keySequence(field, QKeySequence("X"))
    scored.click("Close")
    path = scored.review.study.path
    scored.window.close()
    doctor = without_model()
    doctor.drop(path)
    doctor.press("K", "Down", "X")
    assert ("Confirmed" in doctor.states(), doctor.window.commands["side_by_side"].isChecked()) == (True, True)


def test_every_page_fits_a_laptop_and_tab_reaches_only_controls_with_a_name(scored):
    scored.press("M", "Return", "Return", "Down", "Return", "Up")
    for keys in (["Ctrl+2"], ["P"], ["Ctrl+3"], ["Ctrl+4"], ["Ctrl+1"]):
        scored.workspace.viewer.setFocus()
        scored.press(*keys)
        reached = []
        while scored.focus not in reached:
            reached.append(scored.focus)
            scored.press("Tab")
        visible = [w for w in scored.window.findChildren(QWidget) if w.isVisible() and w.isEnabled()]
        controls = {w for w in visible if w.focusPolicy() & Qt.FocusPolicy.TabFocus and not w.focusProxy()}
        assert controls == set(reached)
        assert [
            w
            for w in reached
            if not QAccessible.queryAccessibleInterface(w).text(QAccessible.Text.Name) and not w.accessibleName()
        ] == []
        least = scored.window.minimumSizeHint()
        assert (least.width() <= 1366, least.height() <= 700) == (True, True), least
