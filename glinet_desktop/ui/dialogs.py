"""Small windows that tell or ask one thing. None blocks: the answer goes to a function."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QLayout,
    QLineEdit,
    QMenu,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)
from shiboken6 import isValid

from glinet.modelfile import ModelCard
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.study.wording import RESEARCH_NOTICE, looks_for
from glinet_desktop.ui.widgets import column, label, menu_text

Choice = tuple[str, Callable[[], object]]
_Button = QMessageBox.StandardButton


class Dialog(QDialog):
    """With one button that does the thing and one that cancels; without a `verb`, one that closes."""

    def __init__(self, parent: QWidget, title: str, verb: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel" if verb else "Close", QDialogButtonBox.ButtonRole.RejectRole)
        if verb:
            self.go = self.buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
            self.go.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def while_open(self, then: Callable[[Any], object]) -> Callable[[Any], object]:
        """For the answer to slow work, which may come after the dialog has gone."""
        return lambda answer: isValid(self) and then(answer)

    def show_with(self, *parts: QWidget | QLayout | None, width: int = 440) -> None:
        self.setLayout(column(*parts, self.buttons, margins=(20, 16), spacing=12))
        self.setMinimumWidth(width)
        self.open()


def show_text(parent: QWidget, title: str, text: str) -> None:
    box = QPlainTextEdit(readOnly=True, plainText=text, tabChangesFocus=True)
    box.setTextInteractionFlags(box.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard)
    box.setAccessibleName(title)
    box.setMinimumHeight(400)
    Dialog(parent, title).show_with(box, width=860)


def show_about(parent: QWidget, card: ModelCard | None) -> None:
    paragraphs = [RESEARCH_NOTICE, "GLI-Net is the network of Zhang et al., Frontiers in Physics 13 (2025)."]
    if card:
        paragraphs.append(f"The model, {card.signature}, looks for {looks_for(card)} and nothing else.")
    texts = [label(paragraph, wrap=True) for paragraph in paragraphs]
    Dialog(parent, "About").show_with(label(f"{APP_NAME} {__version__}", "title"), *texts, width=480)


def tell(parent: QWidget, text: str) -> None:
    _box(parent, text, _Button.Close).open()


def ask(parent: QWidget, question: str, verb: str, then: Callable[[], object]) -> QMessageBox:
    """Enter cancels: these are the steps that cannot be undone."""
    box = _box(parent, question, _Button.Cancel)
    box.addButton(verb, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.open()
    return box


def ask_text(parent: QWidget, title: str, question: str, text: str, then: Callable[[str], object]) -> Dialog:
    dialog, field = Dialog(parent, title, title), QLineEdit(text, maxLength=500)
    field.setAccessibleName(question)
    field.selectAll()
    field.textChanged.connect(lambda typed: dialog.go.setEnabled(bool(typed.strip())))
    dialog.go.setEnabled(bool(text))
    dialog.accepted.connect(lambda: then(field.text().strip()))
    dialog.show_with(label(question, wrap=True), field)
    return dialog


def ask_file_to_save(parent: QWidget, title: str, suggested: Path, then: Callable[[Path], object]) -> None:
    """The dialog asks before it lets a file be replaced."""
    dialog = _file_dialog(parent, title, suggested.parent, then)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilter(f"*{suggested.suffix}")
    dialog.setDefaultSuffix(suggested.suffix)  # added by the dialog, so that it asks about that file too
    dialog.selectFile(suggested.name)
    dialog.open()


def ask_path(parent: QWidget, title: str, then: Callable[[Path], object], *, folder: bool, start: str = "") -> None:
    dialog = _file_dialog(parent, title, Path(start) if start else None, then)
    dialog.setFileMode(QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFile)
    dialog.open()


def offer(over: QWidget, choices: Iterable[Choice | None], first: str = "") -> QMenu:
    """A menu at the top of this widget. A digit takes a choice, and Enter the one named `first`, else the topmost."""
    menu = QMenu(over)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    active, digits = None, iter("1234567890")
    for choice in choices:
        if not choice:
            menu.addSeparator()
            continue
        digit = next(digits, "")
        action = menu.addAction(f"{'&' + digit if digit else '  '}   {menu_text(choice[0])[:90]}")
        action.triggered.connect(lambda _=False, then=choice[1]: then())
        active = action if active is None or choice[0] == first else active
    menu.popup(over.mapToGlobal(QPoint(12, 12)))
    if active:
        menu.setActiveAction(active)
    return menu


def close_unsaved(parent: QWidget) -> bool:
    question = "The last change could not be saved. Close all the same, and lose it?"
    return _box(parent, question, _Button.Cancel | _Button.Close).exec() == _Button.Close


def _box(parent: QWidget, text: str, buttons: QMessageBox.StandardButton) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.NoIcon, APP_NAME, "", buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setDefaultButton(_Button.Cancel)
    box.finished.connect(box.deleteLater)
    return box


def _file_dialog(parent: QWidget, title: str, folder: Path | None, then: Callable[[Path], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, str(folder or ""))
    dialog.fileSelected.connect(lambda chosen: then(Path(chosen)))
    dialog.finished.connect(dialog.deleteLater)
    return dialog
