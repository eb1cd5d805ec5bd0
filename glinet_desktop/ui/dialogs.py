"""Small windows that tell or ask one thing."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLayout, QMessageBox, QPlainTextEdit, QWidget

from glinet.modelfile import ModelCard
from glinet_desktop import APP_NAME, __version__
from glinet_desktop.study.vocabulary import RESEARCH_NOTICE, looks_for
from glinet_desktop.ui.actions import MENUS, Actions, key_name
from glinet_desktop.ui.widgets import STRETCH, column, label, row


def show_text(parent: QWidget, title: str, text: str) -> None:
    box = QPlainTextEdit(readOnly=True, plainText=text)
    box.setMinimumSize(720, 320)
    _show(parent, title, column(box))


def show_keys(parent: QWidget, actions: Actions) -> None:
    columns = []
    for menus in (("&Review", "&File"), ("&Playback", "&View")):
        form = QFormLayout(horizontalSpacing=18)
        for menu in menus:
            form.addRow(label(menu.lstrip("&"), "title"))
            for command in MENUS[menu]:
                if command and command.keys:
                    form.addRow(label(key_name(actions[command.name]), "heading"), label(command.text, "soft"))
        columns.append(column(form, STRETCH))
    mouse = label("On the picture, the wheel steps, Ctrl+wheel or a double click zooms, and dragging pans.", "soft")
    _show(parent, "Keys", column(row(*columns, spacing=40), mouse, spacing=14))


def show_about(parent: QWidget, card: ModelCard | None) -> None:
    paragraphs = [RESEARCH_NOTICE, "GLI-Net is the network of Zhang et al., Frontiers in Physics 13 (2025)."]
    if card:
        paragraphs.append(f"The model, {card.name} ({card.sha256[:12]}), looks for {looks_for(card)} and nothing else.")
    texts = [label(paragraph, wrap=True) for paragraph in paragraphs]
    texts[0].setMinimumWidth(440)
    _show(parent, "About", column(label(f"{APP_NAME} {__version__}", "title"), *texts, spacing=12))


def close_unsaved(parent: QWidget) -> bool:
    question = "The last change could not be saved. Close all the same, and lose it?"
    button = QMessageBox.StandardButton
    return QMessageBox.warning(parent, APP_NAME, question, button.Close | button.Cancel, button.Cancel) == button.Close


def _show(parent: QWidget, title: str, content: QLayout) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(content, buttons, margins=(20, 16), spacing=14))
    dialog.open()
