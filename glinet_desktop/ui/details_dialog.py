"""Patient and procedure, as typed by the doctor."""

from dataclasses import replace
from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from glinet_desktop.study.records import Details
from glinet_desktop.study.vocabulary import PROCEDURES
from glinet_desktop.ui.widgets import column, label

_CAPTIONS = {
    "name": "Patient",
    "patient_id": "Patient ID",
    "birth_date": "Born",
    "sex": "Sex",
    "procedure": "Procedure",
    "date": "Date",
    "endoscopist": "Endoscopist",
}
_CHOICES = {"sex": ["F", "M", "O"], "procedure": PROCEDURES}
_DATES = ("birth_date", "date")


class DetailsDialog(QDialog):
    def __init__(self, parent: QWidget, details: Details) -> None:
        super().__init__(parent)
        self.details = details
        self.setWindowTitle("Patient and procedure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.fields: dict[str, QLineEdit] = {}
        form = QFormLayout(verticalSpacing=8)
        values = vars(details.identity) | {"endoscopist": details.endoscopist}
        for name, caption in _CAPTIONS.items():
            field = self.fields[name] = QLineEdit(maxLength=200, placeholderText="YYYY-MM-DD" if name in _DATES else "")
            form.addRow(caption, _with_choices(field, _CHOICES[name]) if name in _CHOICES else field)
            field.setText(values[name])
        self.complaint = label(style="alarm", wrap=True)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.complaint, buttons, margins=(20, 16)))

    def accept(self) -> None:
        values = {name: field.text().strip() for name, field in self.fields.items()}
        for name in _DATES:
            try:
                values[name] = values[name] and date.fromisoformat(values[name]).isoformat()
            except ValueError:  # 01/02/2024 is one day here and another elsewhere, so only one spelling is taken
                self.complaint.setText(f"{_CAPTIONS[name]}: write the year, month and day, such as 1961-03-27.")
                self.fields[name].setFocus()
                return
        endoscopist = values.pop("endoscopist")
        self.details = Details(replace(self.details.identity, **values), endoscopist)
        super().accept()


def _with_choices(field: QLineEdit, choices: list[str]) -> QComboBox:
    box = QComboBox()
    box.addItems(["", *choices])
    box.setLineEdit(field)
    return box
