"""What the window remembers between runs. None of it is about a patient."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QObject, QSettings
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QSlider

from glinet.modelfile import SHIPPED_MODEL
from glinet_desktop.study.audit import login_name
from glinet_desktop.study.data_folder import data_folder


class Settings(QSettings):
    def __init__(self, parent: QObject) -> None:
        super().__init__(str(data_folder() / "settings.ini"), QSettings.Format.IniFormat, parent)

    @property
    def reviewer(self) -> str:
        return self.text("reviewer") or login_name()

    @property
    def model(self) -> Path:
        """The one that the user chose. It is kept by its name, as the app or the data folder may move."""
        return data_folder() / "models" / name if (name := self.text("model")) else SHIPPED_MODEL

    @model.setter
    def model(self, path: Path) -> None:
        self.setValue("model", "" if path == SHIPPED_MODEL else path.name)

    @property
    def own_keys(self) -> dict[str, str]:
        return {key.removeprefix("keys/"): self.text(key) for key in self.allKeys() if key.startswith("keys/")}

    def text(self, name: str, default: str = "") -> str:
        return str(self.value(name, default))

    def remember_switch(self, name: str, switch: QAction | QCheckBox, *, default: bool = False) -> None:
        switch.setChecked(bool(self.value(name, default, bool)))
        switch.toggled.connect(lambda checked: self.setValue(name, checked))

    def remember_slider(self, name: str, slider: QSlider) -> None:
        if (value := self.text(name)).isdecimal():
            slider.setValue(int(value))
        slider.valueChanged.connect(lambda value: self.setValue(name, value))

    def restore(self, name: str, restore: Callable[[QByteArray], Any]) -> bool:
        """From a state that Qt saved."""
        return isinstance(state := self.value(name), QByteArray) and bool(restore(state))
