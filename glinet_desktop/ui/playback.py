"""What plays, and how: the playback keys, the filters, and the loop over an event."""

from PySide6.QtCore import QObject, QTimer

from glinet_desktop.study.quality import timed_marks
from glinet_desktop.study.routes import around, route
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review

SKIPS = {"back_1s": -1, "forward_1s": 1, "back_10s": -10, "forward_10s": 10}
FILTERS = "flagged_only", "withdrawal_only", "skip_poor"
_HOLD = 1500  # ms for which an event's best frame stands before it loops


class Playback(QObject):
    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__(review)
        self._review, self._actions = review, actions
        screen, player = review.screen, review.screen.player
        self._player = player
        self._hold = QTimer(self, singleShot=True, interval=_HOLD)
        self._hold.timeout.connect(lambda: self._loop(is_asked=False))
        actions["play"].triggered.connect(lambda: player.pause() if player.is_playing else self._play(1))
        actions["reverse"].triggered.connect(lambda: self._shuttle(-1))
        actions["onward"].triggered.connect(lambda: self._shuttle(1))
        actions["stop"].triggered.connect(self._stop)
        actions["back"].triggered.connect(lambda: screen.step(-1))
        actions["forward"].triggered.connect(lambda: screen.step(1))
        actions["slower"].triggered.connect(lambda: player.change_speed(-1))
        actions["faster"].triggered.connect(lambda: player.change_speed(1))
        for name, seconds in SKIPS.items():
            actions[name].triggered.connect(lambda _=False, seconds=seconds: player.skip(seconds))
        actions["loop"].triggered.connect(self._switch_loop)
        for signal in (review.changed, screen.source_changed, *(actions[name].toggled for name in FILTERS)):
            signal.connect(self._plan)
        player.state_changed.connect(self._on_player_state)
        review.arrived.connect(self._hold_then_loop)
        review.opened.connect(self._reset)

    def _reset(self) -> None:
        """A filter left on would hide parts of the next patient's recording."""
        for name in FILTERS:
            self._actions[name].setChecked(False)

    def _play(self, direction: int) -> None:
        if self._player.route == []:
            self._review.problem.emit("With these playback filters there is nothing to play.")
        else:
            self._player.play(direction)

    def _shuttle(self, direction: int) -> None:
        player = self._player
        if player.is_playing and player.direction == direction and not player.loops:
            player.change_speed(1)
        else:
            self._stop()
            self._play(direction)

    def _stop(self) -> None:
        self._player.pause()
        self._player.set_speed(1.0)

    def _withdrawal(self) -> range | None:
        study, procedure, source = self._review.study, self._review.procedure, self._review.screen.source
        if not (study and procedure and source and procedure.timing.less_treatment):
            return None
        start, end = (m if m and m.at.source == source.id else None for m in timed_marks(study, procedure.timing))
        return range(start.at.frame, end.at.frame + 1 if end else source.coverage.frame_count) if start else None

    def _plan(self) -> None:
        source, withdrawal = self._review.screen.source, self._withdrawal()
        self._actions.enable(withdrawal_only=withdrawal)
        if not withdrawal:
            self._actions["withdrawal_only"].setChecked(False)
        if self._player.loops:
            return
        flagged, withdrawing, poor = (self._actions[name].isChecked() for name in FILTERS)
        self._player.route = None
        if source and source.coverage.frame_count and (flagged or withdrawing or poor):
            within = withdrawal if withdrawing else None
            self._player.route = route(source, self._review.items, flagged_only=flagged, skip_poor=poor, within=within)

    def _switch_loop(self, is_on: bool) -> None:
        if is_on:
            self._loop(is_asked=True)
        elif self._player.loops:
            self._player.pause()

    def _hold_then_loop(self) -> None:
        if self._actions["loop"].isChecked():
            self._hold.start()

    def _loop(self, *, is_asked: bool) -> None:
        """By itself only an undecided event loops; any other stands still, to be filled in."""
        item = self._review.current
        if item and item.event and not item.source.is_still and (is_asked or item.is_undecided):
            self._review.go_to(item)
            self._player.loop(around(item))

    def _on_player_state(self) -> None:
        """Whatever the doctor does to playback ends the wait; stopping, or leaving the event, ends the loop."""
        player = self._player
        self._hold.stop()
        if player.loops and not (player.is_playing and player.route and player.index in player.route[0]):
            player.loops = False
            self._plan()
