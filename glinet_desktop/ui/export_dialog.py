"""Choosing what goes into an export's folder."""

from PySide6.QtWidgets import QCheckBox, QWidget

from glinet_desktop.ui.dialogs import Dialog
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.widgets import column, label

_FORMATS = {
    "pdf": "Report as PDF/A",
    "text": "Report as text",
    "dicom": "DICOM: the PDF, a Structured Report and the key frames",
    "tables": "Findings and per-frame scores, as CSV and JSON",
    "pictures": "Pictures of findings and landmarks",
    "clips": "MP4 clips of findings",
}
_ANONYMOUS = "Leaves out identifiers, dates and typed text, and blacks out text in the pictures. You see them first."


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent, "Export", "Continue…")
        self.boxes = {kind: QCheckBox(text) for kind, text in _FORMATS.items()}
        self.overlay, self.anonymous = QCheckBox("With the overlay"), QCheckBox("Anonymise")
        for kind, box in (self.boxes | {"overlay": self.overlay, "anonymous": self.anonymous}).items():
            settings.remember_switch(f"export/{kind}", box, default=kind in ("pdf", "overlay"))
            box.toggled.connect(self._enable)
        self._enable()
        what = column(label("What", "heading"), *self.boxes.values())
        how = column(label("How", "heading"), self.overlay, self.anonymous, label(_ANONYMOUS, "soft", wrap=True))
        self.show_with(what, how, width=480)

    @property
    def formats(self) -> list[str]:
        return [kind for kind, box in self.boxes.items() if box.isChecked()]

    def _enable(self) -> None:
        self.go.setEnabled(bool(self.formats))
