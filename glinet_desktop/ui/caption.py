"""The line above the picture: the model's word on this frame, and the overlay's controls."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QSlider

from glinet_desktop.study.wording import VIEWS, network, nothing_suggested, title
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.screen import Screen
from glinet_desktop.ui.viewer import OPACITY
from glinet_desktop.ui.widgets import STRETCH, button, column, label, row

_ONE_LINE = 800  # pixels of width


class Caption(QFrame):
    def __init__(self, screen: Screen, actions: Actions) -> None:
        super().__init__()
        self._screen, self._overlay = screen, actions["overlay"]
        self._hint = ""
        self.suggestion, self.remark = label(style="alarm", elide=True), label(style="soft", elide=True)
        self.network = label(style="caption")
        self.network.setToolTip("A small network screens the video. Only the full one flags frames.")
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(10, 100)
        self.opacity.setValue(OPACITY)
        self.opacity.setToolTip("Overlay opacity")
        self.opacity.setAccessibleName("Overlay opacity")
        self.opacity.setFixedWidth(90)
        self.opacity.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        actions["heat_map"].setIconText("Heat map")
        tools = [button(actions[name]) for name in ("photo", "mark", "box", "arrow", "overlay", "heat_map")]
        controls = *tools, self.opacity, *(button(actions[name]) for name in ("side_by_side", "fit", "full_screen"))
        words = row(column(self.suggestion, self.remark, spacing=0), self.network, spacing=8)
        words.setStretch(0, 1)
        self._layout = row(words, row(STRETCH, *controls, spacing=2), margins=(10, 4), spacing=2)
        self._layout.setStretch(0, 1)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        screen.changed.connect(self._refresh)
        self._overlay.toggled.connect(self._refresh)

    def set_hint(self, hint: str) -> None:
        """While there is one, it takes the place of the model's word."""
        self._hint = hint
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where the words would be cut short, they get a line of their own."""
        ways = QBoxLayout.Direction
        self._layout.setDirection(ways.LeftToRight if self.width() >= _ONE_LINE else ways.BottomToTop)

    def _refresh(self) -> None:
        screen = self._screen
        suggestion = remark = origin = ""
        if self._hint:
            remark = self._hint
        elif not self._overlay.isChecked():
            remark = "The overlay is hidden"
        elif screen.prediction and screen.study and screen.study.model:
            judgement = screen.prediction.judgement
            origin = f"{network(judgement).capitalize()} network"
            if screen.is_flagged:
                suggestion = f"{title(judgement.lesion)} suggested · model score {judgement.suspicion:.2f}"
            else:
                remark = nothing_suggested(screen.study.model)
            if view := VIEWS[judgement.view]:
                suggestion, remark = (text and f"{text} · {view}" for text in (suggestion, remark))
        elif screen.decoded and screen.source and screen.source.scores.place(screen.decoded.frame.index) is not None:
            remark = "Between two scored frames"
        elif screen.decoded:
            remark = "Not analysed" if screen.study and screen.study.is_frozen else "Not analysed yet"
        self.suggestion.setText(suggestion)
        self.remark.setText(remark)
        self.network.setText(origin)
        self.suggestion.setVisible(bool(suggestion))
        self.remark.setVisible(not suggestion)
