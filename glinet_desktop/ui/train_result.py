"""A model in detail: what it looks for and, if it was trained here, how it compares with the one before."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QGridLayout, QLabel, QScrollArea

from glinet.errors import FileError
from glinet.modelfile import ModelCard
from glinet.training.messages import Comparison, Mistake, Showing
from glinet_desktop.study.wording import counted, looks_for
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.widgets import STRETCH, column, label, lattice, panel, row

_ACROSS = 4
_HOW = (
    "1.  Choose data on the left. Your confirmed findings teach lesions, and “not a lesion” teaches what to ignore.\n\n"
    "2.  Give the new model a name, and press Train.\n\n"
    "3.  Its results appear here, beside the old model's. Nothing changes until you choose to use it."
)


class TrainResult(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("The selected model")

    def show_model(self, card: ModelCard | FileError, comparison: Comparison | None) -> None:
        if isinstance(card, FileError):
            parts = [column(label(card.brief, "alarm", wrap=True))]
        else:
            facts = f"It looks for {looks_for(card)}. It counts as normal: {', '.join(card.normal)}."
            parts = [column(label(card.signature, "title", wrap=True), label(facts, "soft", wrap=True))]
        if isinstance(card, ModelCard) and not card.is_local:
            parts.append(column(label("Teach it", "heading"), label(_HOW, "soft", wrap=True)))
        if comparison:
            parts.append(column(*(label(warning, "alarm", wrap=True) for warning in comparison.warnings())))
        if comparison and comparison.pictures:
            parts += [
                column(
                    label(f"On {counted(comparison.pictures, 'held-out picture')}", "heading"), _figures(comparison)
                ),
                column(label("Its answers, for each class", "heading"), row(_confusion(comparison.new), STRETCH)),
            ]
        if comparison and comparison.mistakes:
            parts.append(column(label("Its worst mistakes", "heading"), row(_mistakes(comparison.mistakes), STRETCH)))
        page = panel(column(*parts, STRETCH, margins=(16, 12), spacing=14))
        self.setWidget(page)
        self.setAccessibleDescription(" ".join(text.text() for text in page.findChildren(QLabel)))


def _figures(comparison: Comparison) -> QGridLayout:
    grid = lattice(24, 3)
    for line, texts in enumerate([("", comparison.old.name[:24], comparison.new.name[:24]), *comparison.rows()]):
        for place, text in enumerate(texts):
            grid.addWidget(label(text, "" if line and place else "soft"), line, place)
    grid.setColumnStretch(3, 1)
    return grid


def _confusion(showing: Showing) -> QGridLayout:
    """Columns are headed by the rows' numbers, so that 23 classes fit."""
    confusion, grid = showing.confusion, lattice(2, 2)
    names = sorted({*confusion, *(answer for answers in confusion.values() for answer in answers)})
    for line, name in enumerate(names, 1):
        grid.addWidget(label(f"{line}  {name}  ", "soft"), line, 0)
        grid.addWidget(label(str(line), "caption"), 0, line, Qt.AlignmentFlag.AlignCenter)
        answers = confusion.get(name, {})
        for place, answer in enumerate(names, 1):
            count = answers.get(answer, 0)
            cell = label(str(count or ""))
            ink = colour(
                "accent" if answer == name else "suggestion", 0.06 + 0.5 * count / max(sum(answers.values()), 1)
            )
            cell.setStyleSheet(f"background: {ink.name(ink.NameFormat.HexArgb)}")
            cell.setAlignment(Qt.AlignmentFlag.AlignCenter)
            cell.setMinimumSize(44 if len(names) < 9 else 16, 22)
            grid.addWidget(cell, line, place)
    return grid


def _mistakes(mistakes: tuple[Mistake, ...]) -> QGridLayout:
    grid = lattice(8, 8)
    for place, mistake in enumerate(mistakes):
        picture, text = label(), label(f"{mistake.label}, taken for {mistake.answer}", "caption", wrap=True)
        picture.setPixmap(QPixmap(mistake.image))
        picture.setScaledContents(True)
        picture.setFixedSize(144, 122)
        text.setFixedWidth(144)
        grid.addLayout(column(picture, text, STRETCH, spacing=2), *divmod(place, _ACROSS))
    return grid
