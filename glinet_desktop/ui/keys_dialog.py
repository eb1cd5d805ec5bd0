"""The list of keys, in which each command can be given one more, such as a foot pedal's."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QKeySequenceEdit, QLineEdit, QWidget

from glinet_desktop.ui.actions import MENUS, Actions
from glinet_desktop.ui.dialogs import Dialog
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.widgets import label, lattice, panel, scrolling

_HINT = (
    "On the picture, the wheel steps, Ctrl+wheel or a double click zooms, and dragging pans. To give a command a key "
    "or a foot pedal of your own, click its field and press that."
)


class KeysDialog(Dialog):
    def __init__(self, parent: QWidget, actions: Actions, settings: Settings) -> None:
        super().__init__(parent, "Keys")
        self._actions, self._settings = actions, settings
        self.fields: dict[str, QKeySequenceEdit] = {}
        grid = lattice(18, 3)
        for menu in ("&Review", "&Playback", "&View", "&Label", "&Study", "&File"):
            grid.addWidget(label(menu.lstrip("&"), "title"), grid.rowCount(), 0)
            for command in filter(None, MENUS[menu]):
                text, line = actions[command.name].text().replace("&&", "&"), grid.rowCount()
                key = command.keys.partition(" ")[0].replace("Return", "Enter")
                for place, part in enumerate((label(text), label(key, "heading"), self._field(command.name, text))):
                    grid.addWidget(part, line, place)
        area = scrolling(panel(grid))
        area.setMinimumHeight(500)
        self.show_with(label(_HINT, "soft", wrap=True), area, width=660)
        self.buttons.setFocus()

    def _field(self, name: str, text: str) -> QKeySequenceEdit:
        field = self.fields[name] = QKeySequenceEdit(QKeySequence(self._settings.own_keys.get(name, "")))
        field.setMaximumSequenceLength(1)
        field.setClearButtonEnabled(True)
        field.setAccessibleName(f"Your key for {text}")
        for line in field.findChildren(QLineEdit):
            line.setPlaceholderText("Your own")
        field.keySequenceChanged.connect(partial(self._assign, name))
        return field

    def _assign(self, name: str, key: QKeySequence) -> None:
        for other, field in self.fields.items():
            if other != name and not key.isEmpty() and field.keySequence() == key:
                field.clear()
        if key.isEmpty():
            self._settings.remove(f"keys/{name}")
        else:
            self._settings.setValue(f"keys/{name}", key.toString())
        self._actions.assign_keys(self._settings.own_keys)
