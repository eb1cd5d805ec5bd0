"""The Review page: sources, picture, timeline and the side panel."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QSplitter, QTabWidget, QWidget

from glinet_desktop.ui.actions import Actions
from glinet_desktop.ui.caption import Caption
from glinet_desktop.ui.decider import Decider
from glinet_desktop.ui.event_panel import EventPanel
from glinet_desktop.ui.key_guard import KeyGuard
from glinet_desktop.ui.marker import Marker
from glinet_desktop.ui.playback import Playback
from glinet_desktop.ui.procedure_panel import ProcedurePanel
from glinet_desktop.ui.review import Review
from glinet_desktop.ui.settings import Settings
from glinet_desktop.ui.source_grid import CELL_WIDTH, SourcePanel
from glinet_desktop.ui.thumbnails import Thumbnails
from glinet_desktop.ui.transport import Transport
from glinet_desktop.ui.viewer import Viewer
from glinet_desktop.ui.widgets import column, panel, row, scrolling

_SIDE_WIDTH = 350


class Workspace(QFrame):
    def __init__(self, review: Review, actions: Actions, settings: Settings) -> None:
        super().__init__()
        self._review, self._actions, self._settings = review, actions, settings
        self.thumbnails = thumbnails = Thumbnails(review)
        self.sources = SourcePanel(review, thumbnails, actions)
        self.caption, self.viewer = Caption(review.screen, actions), Viewer(review, actions)
        self.transport = Transport(review, thumbnails, actions)
        self.event_panel = EventPanel(review, thumbnails, actions)
        self.procedure = ProcedurePanel(review, Marker(review, self.viewer, actions), thumbnails, actions)
        self._lay_out()
        self._connect(Decider(review, self.viewer, actions))
        Playback(review, actions)
        KeyGuard(self, self.viewer)
        for name in ("heat_map", "side_by_side", "by_score", "loop"):
            settings.remember_switch(name, actions[name], default=name == "loop")
        settings.remember_slider("opacity", self.caption.opacity)

    def _lay_out(self) -> None:
        self.tabs = QTabWidget()
        self.tabs.addTab(self.event_panel, "Events")
        self.tabs.addTab(scrolling(self.procedure), "Procedure")
        self.tabs.setAccessibleName("Events or procedure")
        self.tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._side = panel(column(self.tabs), "side")
        self._side.setFixedWidth(_SIDE_WIDTH)
        self._stage = panel(column(self.caption, self.viewer, self.transport, spacing=0))
        self.splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
        self.splitter.addWidget(self.sources)
        self.splitter.addWidget(self._stage)
        self.splitter.setStretchFactor(1, 1)
        self.setLayout(row(self.splitter, self._side, spacing=0))

    def _connect(self, decider: Decider) -> None:
        actions, editor = self._actions, self.event_panel.editor
        self.caption.opacity.valueChanged.connect(self.viewer.set_opacity)
        self.viewer.sketch.hint_changed.connect(self.caption.set_hint)
        decider.flagged.connect(editor.start_note)
        editor.started.connect(self._show_events)
        editor.finished.connect(self.viewer.setFocus)
        actions["procedure"].triggered.connect(self._switch_tab)
        for signal in (actions["grid"].toggled, actions["full_screen"].toggled, self._review.study_changed):
            signal.connect(self._arrange)
        self._review.opened.connect(lambda: actions["grid"].setChecked(False))
        self._review.opened.connect(lambda: self.tabs.setCurrentIndex(0))
        self.splitter.splitterMoved.connect(self._remember_width)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._hold_still)

    def showEvent(self, event: QShowEvent) -> None:
        self._arrange()
        self.viewer.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self._review.screen.player.pause()  # what plays unseen must not count as viewed

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._actions["full_screen"].setChecked(False)
            self.sources.grid.follow()

    def _show_events(self) -> None:
        self._actions["full_screen"].setChecked(False)
        self.tabs.setCurrentIndex(0)

    def _switch_tab(self) -> None:
        self.tabs.setCurrentIndex(1 - self.tabs.currentIndex())
        self.viewer.setFocus()

    def _hold_still(self, _: QWidget | None, now: QWidget | None) -> None:
        if now and self.event_panel.editor.isAncestorOf(now):
            self._review.screen.player.pause()  # or the finding would change under the cursor

    @property
    def _layout_name(self) -> str:
        study = self._review.study
        is_stills = study and all(source.is_still for source in study.sources)
        return "large_grid" if self._actions["grid"].isChecked() else "stills" if is_stills else "recordings"

    def _remember_width(self) -> None:
        self._settings.setValue(f"width/{self._layout_name}", self.sources.width())

    def _arrange(self) -> None:
        """The picture stays in view beside even the large grid, so nothing is decided unseen."""
        study, is_full = self._review.study, self._actions["full_screen"].isChecked()
        several = study is not None and len(study.sources) > 1
        self._actions.enable(grid=several, select_all=several, select_next=several, move=several)
        self.sources.setVisible(several and not is_full)
        self._side.setVisible(not is_full)
        self.caption.setVisible(self._layout_name != "large_grid")
        room = self.width() - _SIDE_WIDTH
        usual = {"large_grid": room, "stills": 3 * CELL_WIDTH + 26, "recordings": 0}[self._layout_name]
        saved = self._settings.text(f"width/{self._layout_name}")
        width = max(int(saved) if saved.isdecimal() else usual, 1)
        self.splitter.setSizes([width, max(room - width, 1)])
