"""The models on this computer, and which of them analyses."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame, QPushButton

from glinet.errors import FileError
from glinet.modelfile import SHIPPED_MODEL, ModelCard
from glinet_desktop.study.model_shelf import ModelShelf
from glinet_desktop.ui.analyser import Analyser, State
from glinet_desktop.ui.dialogs import ask, ask_file_to_save, ask_path
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.row_list import RowList
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.theme import colour
from glinet_desktop.ui.widgets import column, label, row

_NOTE = "Unsigned studies are analysed anew when they are opened. Findings stay, and you can always go back."


class ModelPanel(QFrame):
    chosen = Signal()

    def __init__(self, shelf: ModelShelf, analyser: Analyser, errands: Errands, settings: Settings) -> None:
        super().__init__()
        self._shelf, self._analyser, self._errands, self._settings = shelf, analyser, errands, settings
        self.cards: dict[Path, ModelCard | FileError] = {}
        self.path = analyser.model
        """The selected one."""
        self.models = _Models(self)
        self.use, take, self._give, self._delete = map(QPushButton, ("Use this model", "Import…", "Export…", "Delete…"))
        parts = label("Models", "heading"), self.models, label(_NOTE, "caption", wrap=True), self.use
        self.setLayout(column(*parts, row(take, self._give, self._delete), margins=(10, 10), spacing=8))
        self.use.clicked.connect(self._use)
        take.clicked.connect(lambda: ask_path(self, "Import a model file or a pack", self._take, folder=False))
        self._give.clicked.connect(self._ask_export)
        self._delete.clicked.connect(self._ask_delete)

    def refresh(self, select: Path | None = None) -> None:
        def show(cards: dict[Path, ModelCard | FileError]) -> None:
            self.cards = cards
            self.models.set_rows(list(cards))
            self.select(next(path for path in (select, self.path, SHIPPED_MODEL) if path and path in cards))

        self._errands.run("Listing the models", self._shelf.cards, show)

    def select(self, path: Path) -> None:
        self.path, is_sound, is_active = path, isinstance(self.cards[path], ModelCard), path == self._analyser.model
        self.models.select(list(self.cards).index(path))
        self.models.viewport().update()
        self.use.setEnabled(is_sound and not is_active)
        self._give.setEnabled(is_sound)
        self._delete.setEnabled(path != SHIPPED_MODEL and not is_active)
        self.chosen.emit()

    def lines(self, path: Path) -> tuple[str, str]:
        card, use = self.cards[path], "In use · " * (path == self._analyser.model)
        if isinstance(card, FileError):
            return path.name, f"{use}Unreadable"
        return card.name, f"{use}{'Locally trained' if card.is_local else 'Packaged'} · {len(card.classes)} classes"

    def _use(self) -> None:
        self._settings.model = self.path
        self._analyser.use(self.path)
        self.select(self.path)

    def _take(self, path: Path) -> None:
        def show(taken: Path) -> None:
            self.refresh(taken)
            if self._analyser.state is State.UNAVAILABLE:  # its backbone may have come along
                self._analyser.start()

        self._errands.run("Importing", partial(self._shelf.take_copy, path), show)

    def _ask_export(self) -> None:
        def give(to: Path) -> None:
            work = partial(self._shelf.give_copy, path, to)
            self._errands.run("Exporting", work, lambda _: self._errands.say(f"Saved as {to}"))

        path, name = self.path, re.sub(r"[^\w-]+", " ", self.lines(self.path)[0]).strip()
        ask_file_to_save(self, "Export the model", Path.home() / f"{name or 'model'}.safetensors", give)

    def _ask_delete(self) -> None:
        work = partial(self._shelf.delete, self.path)
        delete = partial(self._errands.run, "Deleting", work, lambda _: self.refresh())
        ask(self, f"Delete the model “{self.lines(self.path)[0]}”, for good?", "Delete", delete)


class _Models(RowList[Path]):
    def __init__(self, owner: ModelPanel) -> None:
        super().__init__("Models", row_height=50)
        self._owner = owner

    def describe(self, row: Path) -> str:
        return ", ".join(self._owner.lines(row))

    def paint_row(self, painter: QPainter, box: QRect, row: Path) -> None:
        name, facts = self._owner.lines(row)
        self.paint_text(painter, box.adjusted(3, 0, 0, -20), name, colour("text"))
        self.paint_text(painter, box.adjusted(3, 20, 0, 0), facts, colour("accent" if "In use" in facts else "soft"))

    def choose(self, row: Path) -> None:
        self._owner.select(row)
