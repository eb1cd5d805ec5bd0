"""Playback controls, above the timeline."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from glinet_desktop.study.wording import clock
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.playback import FILTERS, SKIPS
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.theme import icon
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.timeline import Timeline
from glinet_desktop.ui.widgets import button, column, label, row


class Transport(QFrame):
    def __init__(self, review: Review, thumbnails: Thumbnails, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("transport")
        self._screen, self._player, self._actions = review.screen, review.screen.player, actions
        self.timeline = Timeline(review, thumbnails, actions)
        self.position, self._speed = label(style="soft", elide=True), label()
        self._speed.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._speed.setFixedWidth(46)
        for name, text in zip(FILTERS, ("Flagged only", "Withdrawal", "Skip poor"), strict=True):
            actions[name].setIconText(text)
        left = [button(actions[name]) for name in ("back", "reverse", "stop", "play", "forward", "slower")]
        right = [button(actions[name]) for name in ("loop", *FILTERS, "timeline_out", "timeline_in")]
        controls = row(*left, self._speed, button(actions["faster"]), self.position, *right, spacing=1)
        controls.setStretchFactor(self.position, 1)
        self.setLayout(column(controls, self.timeline, margins=(8, 3), spacing=0))
        self._screen.changed.connect(self._show_position)
        self._player.state_changed.connect(self._show_state)
        self._show_state()
        self._show_position()

    def _show_state(self) -> None:
        player = self._player
        self._actions["play"].setIcon(icon("pause" if player.is_playing else "play"))
        self._speed.setText(f"{'−' if player.is_playing and player.direction < 0 else ''}{player.speed:g}×")

    def _show_position(self) -> None:
        source, times = self._screen.source, self._player.times
        moves = source is not None and not source.is_still
        self.setVisible(moves)
        self._actions.enable(**dict.fromkeys(["play", "reverse", "stop", "onward", "slower", "faster", *SKIPS], moves))
        if decoded := self._screen.decoded:
            frame = decoded.frame
            self.position.setText(f"{clock(frame.time, tenths=True)} / {clock(times.duration)} · frame {frame.index}")
