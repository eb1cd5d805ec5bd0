"""Which page is in view, and with that which commands can be given."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from glinet_desktop.ui.actions import Actions, Needs
from glinet_desktop.ui.header import PAGES, Header
from glinet_desktop.ui.review import Review

STUDIES, REVIEW, REPORT, TRAIN = range(4)


class Pages(QStackedWidget):
    def __init__(self, pages: Sequence[QWidget], review: Review, header: Header, actions: Actions) -> None:
        super().__init__()
        self._review, self._header, self._actions = review, header, actions
        for place, (name, page) in enumerate(zip(PAGES, pages, strict=True)):
            self.addWidget(page)
            actions[name].triggered.connect(partial(self._turn_to, place))
        review.opened.connect(lambda: self._turn_to(REVIEW if review.study else STUDIES))
        review.changed.connect(self._allow)
        self._turn_to(STUDIES)

    def _turn_to(self, page: int, *_: object) -> None:
        self.setCurrentIndex(page)
        for place, name in enumerate(PAGES):
            self._actions[name].setChecked(place == page)
        if page != REVIEW:
            self._actions["full_screen"].setChecked(False)
        self._header.study_part.setVisible(page in (REVIEW, REPORT))
        self._allow()

    def _allow(self) -> None:
        study, page = self._review.study, self.currentIndex()
        can_change = study is not None and not study.is_frozen
        met = {
            Needs.WORKLIST: page == STUDIES,
            Needs.STUDY: page in (REVIEW, REPORT),
            Needs.CHANGE: page in (REVIEW, REPORT) and can_change,
            Needs.PICTURE: page == REVIEW,
            Needs.EDIT: page == REVIEW and can_change,
        }
        self._actions.allow({needs for needs, is_met in met.items() if is_met})
        self._actions.enable(review_page=study, report_page=study)
