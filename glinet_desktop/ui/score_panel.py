"""This frame's score, and each lesion class's part of it. The normal class gets none: the model never reassures."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from glinet_desktop.study.wording import title
from glinet_desktop.ui.screen import Screen
from glinet_desktop.ui.theme import colour

_MOST, _ROW = 4, 20


class ScorePanel(QWidget):
    def __init__(self, screen: Screen) -> None:
        super().__init__()
        self._screen = screen
        self.scores: list[tuple[str, float | None]] = []
        self.setAccessibleName("Model scores of this frame")
        screen.changed.connect(self._refresh)

    def _refresh(self) -> None:
        study, prediction = self._screen.study, self._screen.prediction
        lesions = study.model.lesions if study and study.model else ()
        scores = prediction.judgement.scores if prediction else {}
        highest = sorted(lesions, key=lambda name: -scores.get(name, 0))[:_MOST]
        self.scores = [(title(name), scores.get(name)) for name in lesions if name in highest]
        if len(lesions) > 1:
            self.scores.insert(0, ("Model score", prediction.judgement.suspicion if prediction else None))
        self.setAccessibleDescription(", ".join(f"{n} {score:.2f}" for n, score in self.scores if score is not None))
        self.setFixedHeight(_ROW * len(self.scores))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, (name, score) in enumerate(self.scores):
                line = QRectF(0, place * _ROW, self.width(), _ROW)
                painter.setPen(colour("soft" if place else "text"))
                name = painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 84)
                painter.drawText(line, Qt.AlignmentFlag.AlignVCenter, name)
                right = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
                painter.drawText(line, right, "–" if score is None else f"{score:.2f}")
                bar = line.adjusted(90, 7, -42, -7)
                painter.setPen(Qt.PenStyle.NoPen)
                for width, ink in ((1.0, "line"), (score or 0.0, "suggestion" if self._screen.is_flagged else "faint")):
                    painter.setBrush(colour(ink))
                    painter.drawRoundedRect(QRectF(bar.x(), bar.y(), width * bar.width(), bar.height()), 3, 3)
