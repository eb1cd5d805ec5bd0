"""The Report page: the pages as they will print, beside the conclusion and the ways out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage, QPixmap, QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QToolButton

from glinet.errors import GlinetError
from glinet_desktop.export.figures import Memory
from glinet_desktop.export.options import Options
from glinet_desktop.export.outputs import reporting
from glinet_desktop.export.pdf import render_pages
from glinet_desktop.export.text import render_text
from glinet_desktop.study import edits
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.form import Form
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.tasks import Tasks
from glinet_desktop.ui.widgets import STRETCH, button, column, label, panel, row, scrolling

_PPI = 104


class ReportPage(QFrame):
    def __init__(self, review: Review, actions: Actions, settings: Settings) -> None:
        super().__init__()
        self._review, self._tasks = review, Tasks(self, "preview")
        self._wanted: tuple[object, ...] | None = None
        self._memory: Memory = {}
        self.pages: list[QLabel] = []
        self.notice, self._sheets = label(style="soft", wrap=True), column(spacing=14)
        self.notice.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.desk = scrolling(panel(column(self.notice, self._sheets, STRETCH, margins=(0, 14))))
        self.desk.setObjectName("desk")
        self.desk.setAccessibleName("Report preview")
        self.desk.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.form, self.overlay = Form(), QCheckBox("Overlay beside each original")
        settings.remember_switch("report_overlay", self.overlay, default=True)

        def buttons(*names: str) -> list[QToolButton]:
            return [button(actions[name], "primary" if name == "export" else "framed", wide=True) for name in names]

        ways_out = (
            row(*buttons(*pair)) for pair in (("export", "print"), ("copy_text", "send"), ("export_more", "audit"))
        )
        parts = label("Conclusion", "heading"), self.form, STRETCH, self.overlay, *ways_out, *buttons("unit")
        side = panel(column(*parts, margins=(10, 10), spacing=8), "side")
        side.setFixedWidth(350)
        self.setLayout(row(self.desk, side, spacing=0))

        self._timer = QTimer(self, singleShot=True, interval=400)
        self._timer.timeout.connect(self._render)
        self.form.edited.connect(self._fill_in)
        self.overlay.toggled.connect(self._render)
        review.changed.connect(self._on_changed)
        review.opened.connect(self.forget)

    def forget(self) -> None:
        """Take the pages away at once: they may be another patient's."""
        self._wanted, self._memory = None, {}
        self._show_pages([], "", "")
        self._render()

    def stop(self) -> None:
        self._timer.stop()
        self._wanted = None
        self._tasks.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._wanted = None  # more may have been viewed
        self._render()
        self.desk.setFocus()

    def _fill_in(self, name: str, value: str) -> None:
        if study := self._review.study:
            self._review.apply(edits.fill_in(study.details, name, value))

    def _on_changed(self) -> None:
        review = self._review
        if study := review.study:
            values = study.details.values
            fields = [f for f in review.vocabulary.fields_of_procedure(review.procedure, values) if f.paragraph]
            self.form.show_values(fields, values, keep_typed=not review.is_saved)
            self.form.setEnabled(not study.is_frozen)
            self._timer.start()

    def _render(self) -> None:
        review, study, overlay = self._review, self._review.study, self.overlay.isChecked()
        if not (study and self.isVisible()) or self._tasks.closed:
            return
        wanted = study.path, study.revision, len(review.items), review.screen.analyser.state, overlay
        if wanted == self._wanted:
            return

        def check(*_: object) -> None:
            if self._wanted is not wanted:
                raise GlinetError("A newer preview is wanted.")

        def show(result: tuple[list[QImage], str, str]) -> None:
            if self._wanted is wanted:
                self._show_pages(*result)

        self._wanted = wanted
        if review.is_saved:
            review.save(study.save_progress)
        if not self.pages:
            self._show_pages([], "", "Laying out the report…")
        ppi = round(_PPI * self.devicePixelRatioF())
        work = partial(_pages, study.path, Options(overlay, on_progress=check), ppi, self._memory)
        self._tasks.run(work, show, lambda error: show(([], "", str(error))))

    def _show_pages(self, images: list[QImage], text: str, notice: str) -> None:
        while len(self.pages) > len(images):
            self.pages[-1].hide()
            self.pages.pop().deleteLater()
        while len(self.pages) < len(images):
            self.pages.append(label(style="paper"))
            self._sheets.addWidget(self.pages[-1], alignment=Qt.AlignmentFlag.AlignHCenter)
        for page, image in zip(self.pages, images, strict=True):
            image.setDevicePixelRatio(self.devicePixelRatioF())
            page.setPixmap(QPixmap.fromImage(image))
        self.desk.setAccessibleDescription(text)
        self.notice.setText(notice)
        self.notice.setVisible(bool(notice))


def _pages(path: Path, options: Options, ppi: int, memory: Memory) -> tuple[list[QImage], str, str]:
    options.on_progress("", 0, 0)
    with reporting(path, options, memory=memory) as (_, report, figures):
        missing = f"A picture is missing. {figures.problems[0].brief}" if figures.problems else ""
        return [QImage.fromData(page) for page in render_pages(report, ppi)], render_text(report), missing
