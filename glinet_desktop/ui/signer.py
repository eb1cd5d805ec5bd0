"""Who the patient is and who is reviewing; signing, amending and the audit trail."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QWidget

from glinet_desktop.study import signing
from glinet_desktop.study.edits import Edit
from glinet_desktop.study.study import Study
from glinet_desktop.study.wording import counted
from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.details_dialog import DetailsDialog
from glinet_desktop.ui.dialogs import Dialog, ask_text, show_text
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.widgets import label

_MOST_LINES = 8


class Signer(QObject):
    reviewer_changed = Signal(str)

    def __init__(self, window: QWidget, review: Review, settings: Settings, actions: Actions) -> None:
        super().__init__(window)
        self._window, self._review, self._settings, self._actions = window, review, settings, actions
        actions["details"].triggered.connect(lambda: self._edit_details())
        actions["reviewer"].triggered.connect(self._ask_reviewer)
        actions["sign"].triggered.connect(self._start_signing)
        actions["amend"].triggered.connect(self._ask_reason)
        actions["audit"].triggered.connect(self._show_audit)
        review.changed.connect(self._enable)

    def _enable(self) -> None:
        study = self._review.study
        self._actions.enable(amend=study and study.is_signed and not study.is_read_only)

    def _bind(self, dialog: QDialog) -> None:
        """Its answer must not land on another patient, or on what another window has changed since."""
        self._review.screen.player.pause()
        self._review.study_changed.connect(dialog.reject)

    def _edit_details(self, then: Callable[[], object] = lambda: None) -> None:
        if study := self._review.study:
            before = study.details
            dialog = DetailsDialog(self._window, before, [p.name for p in self._review.vocabulary.procedures])
            self._bind(dialog)
            dialog.accepted.connect(lambda: self._review.apply(Edit((before,), (dialog.details,))) and then())

    def _ask_reviewer(self) -> None:
        question = "Your name, as the audit trail and your signature are to give it:"
        ask_text(self._window, "Change reviewer", question, self._settings.reviewer, self._set_reviewer)

    def _set_reviewer(self, name: str) -> None:
        self._settings.setValue("reviewer", name)
        self._review.set_reviewer(name)
        self.reviewer_changed.emit(name)

    def _start_signing(self) -> None:
        if study := self._review.study:
            identity = study.details.identity
            if identity.name or identity.is_known:
                self._ask_signature(study)
            else:
                self._edit_details(then=partial(self._ask_signature, study))

    def _ask_signature(self, study: Study) -> None:
        """The analysis rests meanwhile, so that what is listed is what is signed."""
        review, analyser = self._review, self._review.screen.analyser
        if was_running := analyser.state is State.RUNNING:
            analyser.cancel()
        review.refresh()
        listed = signing.open_points(study, review.items, review.vocabulary)
        dialog = SignDialog(self._window, study, signing.obstacles(study, review.vocabulary), listed, self._settings)
        self._bind(dialog)

        def finish(is_accepted: int) -> None:
            if is_accepted:
                self._set_reviewer(dialog.reviewer.text().strip())
                review.save(partial(signing.sign, study, review.vocabulary))
                review.refresh()
            if was_running or study.is_signed:
                analyser.start()

        dialog.finished.connect(finish)

    def _ask_reason(self) -> None:
        def amend(reason: str) -> None:
            if study and self._review.save(partial(signing.amend, study, reason)):
                self._review.sources_changed()

        study = self._review.study
        question = "Why is the signed report being changed? The reason is printed, and it must be signed again."
        self._bind(ask_text(self._window, "Amend", question, "", amend))

    def _show_audit(self) -> None:
        if study := self._review.study:
            blocks = (
                f"{entry.time[:19]} · {entry.reviewer} · {entry.model or 'no model'}\n    {entry.action}"
                for entry in reversed(study.store.audit())
            )
            show_text(self._window, "Audit trail, the latest first", "\n".join(blocks))


class SignDialog(Dialog):
    def __init__(
        self, parent: QWidget, study: Study, obstacles: list[str], points: list[str], settings: Settings
    ) -> None:
        super().__init__(parent, "Sign the report", "Sign")
        identity, self._is_possible = study.details.identity, not obstacles
        self.reviewer = QLineEdit(settings.text("reviewer") or study.details.endoscopist, maxLength=200)
        self.patient = QCheckBox("These pictures are of this patient")
        self.points = label(_bullets(points) or "Nothing is left open.", wrap=True)
        form = QFormLayout()
        form.addRow("Signed by", self.reviewer)
        effect = (
            f"{counted(len(study.findings), 'finding')}. Signing freezes the study: a later change is an amendment."
        )
        faults = [label(f"Mend this first:\n{_bullets(obstacles)}", "alarm", wrap=True)] if obstacles else []
        for signal in (self.reviewer.textChanged, self.patient.toggled):
            signal.connect(self._enable)
        self._enable()
        parts = (
            label(identity.who, "title", wrap=True),
            self.patient,
            *faults,
            self.points,
            label(effect, "soft", wrap=True),
        )
        self.show_with(*parts, form, width=540)

    def _enable(self) -> None:
        self.go.setEnabled(self._is_possible and self.patient.isChecked() and bool(self.reviewer.text().strip()))


def _bullets(lines: list[str]) -> str:
    rest = [f"and {len(lines) - _MOST_LINES:,} more"] * (len(lines) > _MOST_LINES)
    return "\n".join(f"•  {line}" for line in (*lines[:_MOST_LINES], *rest))
