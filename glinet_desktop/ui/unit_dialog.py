"""The unit's letterhead and its PACS."""

from pathlib import Path

import msgspec
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QPushButton, QSpinBox, QWidget

from glinet.errors import GlinetError
from glinet_desktop.export.unit import PacsSettings, Unit, read_logo, read_unit, write_logo, write_unit
from glinet_desktop.ui.dialogs import Dialog, ask_path
from glinet_desktop.ui.errands import Errands
from glinet_desktop.ui.widgets import label, row

_PACS = {
    "host": "Address",
    "port": "Port",
    "title": "Its AE title",
    "own_title": "This computer's AE title",
    "retrieve_by": "Retrieve by",
    "own_port": "Own port, for C-MOVE",
    "tls": "TLS",
    "authority": "Trusted certificates",
    "certificate": "Own certificate",
    "key": "Own key",
}
_FILES = {"authority": "a PEM file; blank for the system's", "certificate": "a PEM file, if the PACS asks", "key": ""}


class UnitDialog(Dialog):
    def __init__(self, parent: QWidget, errands: Errands) -> None:
        super().__init__(parent, "Unit and PACS", "Save")
        self._errands, self.outcome = errands, label(style="alarm", wrap=True)
        try:
            unit, has_logo = read_unit(), read_logo() is not None
        except GlinetError as error:  # saving mends it
            unit, has_logo = Unit(), False
            self.outcome.setText(str(error))
        self.name, self.paper = QLineEdit(unit.name, maxLength=200), _combo(["A4", "Letter"], unit.paper)
        self._logo: list[Path | None] = []
        """Empty until another is chosen."""
        self._logo_name = label("Set" if has_logo else "None", "soft", elide=True)
        choose, remove, self.test = (QPushButton(t, autoDefault=False) for t in ("Choose…", "Remove", "Test"))
        choose.clicked.connect(lambda: ask_path(self, "Choose the logo", self.set_logo, folder=False))
        remove.clicked.connect(lambda: self.set_logo(None))
        self.test.clicked.connect(self._test)
        form, logo = QFormLayout(verticalSpacing=6), row(self._logo_name, choose, remove)
        logo.setStretch(0, 1)
        form.addRow(label("On reports", "heading"))
        form.addRow("Unit", self.name)
        form.addRow("Logo", logo)
        form.addRow("Paper", self.paper)
        form.addRow(label("PACS", "heading"))
        self.pacs = {name: _control(name, getattr(unit.pacs, name)) for name in _PACS}
        for name, caption in _PACS.items():
            form.addRow(caption, self.pacs[name])
        form.addRow("Connection", self.test)
        self.show_with(form, self.outcome, width=560)

    def set_logo(self, path: Path | None) -> None:
        self._logo = [path]
        self._logo_name.setText(path.name if path else "None")

    def accept(self) -> None:
        try:
            pacs = self._settings()
            for path in self._logo:
                write_logo(path)
            write_unit(Unit(self.name.text().strip(), "A4" if self.paper.currentText() == "A4" else "Letter", pacs))
        except GlinetError as error:
            self.outcome.setText(str(error))
        else:
            super().accept()

    def _settings(self) -> PacsSettings:
        typed = {name: c.metaObject().userProperty().read(c) for name, c in self.pacs.items()}
        try:
            return msgspec.convert({n: v.strip() if isinstance(v, str) else v for n, v in typed.items()}, PacsSettings)
        except msgspec.ValidationError as error:
            raise GlinetError("An AE title has at most 16 characters, in ASCII and without \\.") from error

    def _test(self) -> None:
        def echo(settings: PacsSettings) -> str:
            from glinet_desktop.export.pacs import Pacs

            Pacs(settings).echo()
            return "The PACS answers."

        show = self.while_open(lambda outcome: self.outcome.setText(str(outcome)))
        try:
            settings = self._settings()
        except GlinetError as error:
            show(error)
        else:
            show("Testing…")
            self._errands.run("Testing the PACS", lambda: echo(settings), show, show)


def _combo(choices: list[str], value: str) -> QComboBox:
    box = QComboBox()
    box.addItems(choices)
    box.setCurrentText(value)
    return box


def _control(name: str, value: str | int) -> QWidget:
    if isinstance(value, bool):
        switch = QCheckBox("Encrypt the connection")
        switch.setChecked(value)
        return switch
    if isinstance(value, int):
        port = QSpinBox(minimum=1, maximum=65535)
        port.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        port.setValue(value)
        return port
    if name == "retrieve_by":
        return _combo(["C-GET", "C-MOVE"], value)
    return QLineEdit(value, placeholderText=_FILES.get(name, ""))
