"""Patient and procedure, as typed by the doctor."""

from dataclasses import replace
from datetime import date

from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QWidget

from glinet_desktop.study.records import Details
from glinet_desktop.ui.dialogs import Dialog
from glinet_desktop.ui.widgets import label

_CAPTIONS = {
    "name": "Patient",
    "patient_id": "Patient ID",
    "birth_date": "Born",
    "sex": "Sex",
    "procedure": "Procedure",
    "date": "Date",
    "endoscopist": "Endoscopist",
}
_DATES = ("birth_date", "date")


class DetailsDialog(Dialog):
    def __init__(self, parent: QWidget, details: Details, procedures: list[str]) -> None:
        super().__init__(parent, "Patient and procedure", "Save")
        self.details = details
        self.fields: dict[str, QLineEdit] = {}
        form = QFormLayout(verticalSpacing=8)
        values = vars(details.identity) | {"endoscopist": details.endoscopist}
        choices = {"sex": ["F", "M", "O"], "procedure": procedures}
        for name, caption in _CAPTIONS.items():
            field = self.fields[name] = QLineEdit(maxLength=200, placeholderText="YYYY-MM-DD" if name in _DATES else "")
            form.addRow(caption, _with_choices(field, choices[name]) if name in choices else field)
            field.setText(values[name])
        self.complaint = label(style="alarm", wrap=True)
        self.show_with(form, self.complaint)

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
        self.details = replace(self.details, identity=replace(self.details.identity, **values), endoscopist=endoscopist)
        super().accept()


def _with_choices(field: QLineEdit, choices: list[str]) -> QComboBox:
    box = QComboBox()
    box.addItems(["", *choices])
    box.setLineEdit(field)
    return box
