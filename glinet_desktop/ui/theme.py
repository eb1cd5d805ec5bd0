"""Dark and quiet, as reading rooms are, whatever the system's theme."""

from functools import cache
from string import Template

from PySide6.QtCore import QFile, Qt
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from glinet_desktop.ui import resources_rc  # noqa: F401 (registers the assets)

_COLOURS = {
    "stage": "#07090c",
    "window": "#11151b",
    "panel": "#181d25",
    "raised": "#222934",
    "selected": "#2a3a4e",
    "line": "#323b48",
    "text": "#dfe5ec",
    "soft": "#9aa6b5",
    "faint": "#667282",
    "accent": "#5aa9e6",
    "action": "#236aa3",
    "suggestion": "#f2b544",
    "finding": "#c79bff",
    "landmark": "#dfe5ec",
}


@cache
def colour(name: str, alpha: float = 1.0) -> QColor:
    chosen = QColor(_COLOURS[name])
    chosen.setAlphaF(alpha)
    return chosen


def icon(name: str) -> QIcon:
    return QIcon(f":/assets/icons/{name}.svg")


def apply_theme(app: QApplication) -> None:
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    palette = QPalette(colour("raised"), colour("window"))
    palette.setColor(QPalette.ColorRole.Base, colour("window"))
    palette.setColor(QPalette.ColorRole.Highlight, colour("action"))
    palette.setColor(QPalette.ColorRole.PlaceholderText, colour("faint"))
    palette.setColor(QPalette.ColorRole.HighlightedText, colour("text"))
    app.setPalette(palette)
    sheet = QFile(":/assets/style.qss")
    sheet.open(QFile.OpenModeFlag.ReadOnly)
    app.setStyleSheet(Template(sheet.readAll().toStdString()).safe_substitute(_COLOURS))
    app.setWindowIcon(icon("app"))
