import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest


def played(doctor, *keys):
    """The frames shown from these keys until playback ends."""
    shown = []
    doctor.player.shown.connect(lambda: shown.append(doctor.player.current.frame.index))
    with doctor.qtbot.waitSignal(doctor.player.ended, timeout=30_000):
        doctor.press(*keys)
    return shown


def test_reverse_plays_back_to_the_start(scored):
    scored.click_timeline(1.02)
    shown = played(scored, "J", "J")
    assert (shown[-1], shown == sorted(shown, reverse=True), scored.player.speed) == (0, True, 2)


def test_flagged_stretches_only(scored):
    shown = set(played(scored, "Shift+F", "]", "]", "]", "Space")) - {0}
    stretches = [range(8, 42), range(88, 122), range(288, 322)]
    assert shown <= {frame for stretch in stretches for frame in stretch}
    assert all(shown & set(stretch) for stretch in stretches)


def test_withdrawal_only_and_without_poor_views(scored):
    scored.click_timeline(4.82)
    scored.press("M", "Return", "Return", "Shift+Right", "Shift+Right", "Shift+Right", "M", "Return", "Ctrl+Left")
    shown = set(played(scored, "Shift+W", "Shift+P", "]", "]", "Space")) - {0}
    assert {120, 180, 195} <= shown <= {*range(120, 130), *range(180, 196)}
    assert not scored.screen.source.viewed & set(range(131, 145)), "what was skipped was not viewed"


def test_an_event_loops_and_a_key_decides_it_at_its_best_frame(scored):
    shown = []
    scored.press("R", "Down")
    best = scored.player.index
    scored.player.shown.connect(lambda: shown.append(scored.player.index))
    scored.wait(lambda: shown.count(8) > 1)
    assert set(shown) <= set(range(8, 42))
    scored.press("Return")
    assert [finding.at.frame for finding in scored.review.study.findings] == [best]
    assert scored.player.index in range(100, 110)


def test_the_timeline_zooms_and_previews(scored):
    timeline = scored.workspace.transport.timeline
    scored.click_timeline(6)
    scored.press("+", "+")
    assert timeline.scale.span == pytest.approx(4, abs=0.02)
    QTest.mouseMove(timeline, QPoint(round(timeline.scale.x_at(6.5)), 30))
    scored.wait(lambda: timeline.preview.image)
    assert timeline.preview.text == "00:06 · Poor view"
