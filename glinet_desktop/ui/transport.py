"""Playback controls, beside the timeline."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from glinet_desktop.study.vocabulary import clock
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.theme import icon
from glinet_desktop.ui.timeline import Timeline
from glinet_desktop.ui.widgets import STRETCH, button, column, label, row

_SKIPS = {"back_1s": -1, "forward_1s": 1, "back_10s": -10, "forward_10s": 10}


class Transport(QFrame):
    def __init__(self, review: Review, actions: Actions) -> None:
        super().__init__()
        self.setObjectName("transport")
        screen = self._screen = review.screen
        player = self._player = screen.player
        self._actions = actions
        self.timeline = Timeline(review)
        self.position, self._speed = label(style="soft"), label()
        self._speed.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._speed.setFixedWidth(40)
        self.position.setFixedWidth(230)
        buttons = [button(actions[name]) for name in ("back", "play", "forward", "slower", "faster")]
        controls = row(*buttons[:3], STRETCH, buttons[3], self._speed, buttons[4], spacing=0)
        layout = row(column(controls, self.position, spacing=2), self.timeline, margins=(12, 6), spacing=10)
        layout.setStretch(1, 1)
        self.setLayout(layout)

        actions["play"].triggered.connect(lambda: player.pause() if player.is_playing else player.play())
        actions["back"].triggered.connect(lambda: screen.step(-1))
        actions["forward"].triggered.connect(lambda: screen.step(1))
        actions["slower"].triggered.connect(lambda: player.change_speed(-1))
        actions["faster"].triggered.connect(lambda: player.change_speed(1))
        for name, seconds in _SKIPS.items():
            actions[name].triggered.connect(lambda _=False, seconds=seconds: player.skip(seconds))
        screen.changed.connect(self._show_position)
        player.state_changed.connect(self._show_state)
        self._show_state()
        self._show_position()

    def _show_state(self) -> None:
        self._actions["play"].setIcon(icon("pause" if self._player.is_playing else "play"))
        self._speed.setText(f"{self._player.speed:g}×")

    def _show_position(self) -> None:
        source, times = self._screen.source, self._player.times
        moves = source is not None and not source.is_still
        self.setVisible(moves)
        for name in ("play", "slower", "faster", *_SKIPS):
            self._actions[name].setEnabled(moves)
        if decoded := self._screen.decoded:
            frame = decoded.frame
            self.position.setText(f"{clock(frame.time, tenths=True)} / {clock(times.duration)} · frame {frame.index}")
