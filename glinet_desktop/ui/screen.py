"""What is on screen: a frame of the open study, with what the model says of it."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from glinet.errors import FileError
from glinet.modelfile import ModelCard
from glinet.prediction import Prediction
from glinet_desktop.analysis.results import Coverage
from glinet_desktop.media.source import Frame
from glinet_desktop.study.pictures import from_png
from glinet_desktop.study.records import Decision, Moment, Photo, StudySource
from glinet_desktop.study.study import Study
from glinet_desktop.ui.analyser import Analyser, State
from glinet_desktop.ui.decoder import Decoded, Request
from glinet_desktop.ui.player import Player
from glinet_desktop.ui.widgets import to_image

_GLIMPSE = 0.3  # seconds: frames dropped from a shorter stretch of playback still count as viewed


class Screen(QObject):
    changed = Signal()
    source_changed = Signal()
    problem = Signal(str)

    def __init__(self, parent: QObject, model: Path, device: str | None) -> None:
        super().__init__(parent)
        self.player = Player(self)
        self.analyser = Analyser(self, model, device)
        self.study: Study | None = None
        self.source: StudySource | None = None
        self.decoded: Decoded | None = None
        self.prediction: Prediction | None = None
        self.error = ""
        """Why there is no picture."""
        self.shown_sources: list[StudySource] = []
        """Those that the arrow keys step through."""
        self._asked: Decoded | None = None
        self._is_final = False  # whether the prediction is the full network's, of this very frame
        self._model: ModelCard | None = None
        self.player.shown.connect(self._on_shown)
        self.player.failed.connect(self._on_failed)
        self.player.state_changed.connect(self._look_up)
        self.analyser.recorded.connect(self._on_recorded)
        self.analyser.problem.connect(self.problem)
        self.analyser.worker.previewed.connect(self._on_previewed)
        self._start_timer = QTimer(self, singleShot=True, interval=50)
        self._start_timer.timeout.connect(self.analyser.start)

    @property
    def is_flagged(self) -> bool:
        return bool(self.study and self.prediction and self.prediction.judgement.is_flagged(self.study.threshold))

    @property
    def moment(self) -> Moment | None:
        """The frame that the doctor sees."""
        frame = self.decoded and self.decoded.frame
        return Moment(self.source.id, frame.index, frame.time) if self.source and frame else None

    def set_study(self, study: Study | None) -> None:
        self.study, self.source = study, None
        self._put_up(None)
        self.analyser.set_study(study)
        if study:
            self.show(study.sources[0], play=not study.is_signed)
        else:
            self.player.close()
            self.source_changed.emit()

    def show(self, source: StudySource, index: int = 0, *, play: bool = False) -> None:
        if source is self.source and self.decoded:
            self.player.pause()
            self.player.seek(index)
        else:
            self.source, self.error = source, ""
            self._put_up(None)
            self.player.open(source.file, index, play=play)
            self.source_changed.emit()

    def step(self, by: int) -> None:
        """By frames in a video; from a still, or from an unreadable file, to the next source."""
        if not self.study or not self.source:
            return
        if not self.source.is_still and (self.player.times or not self.error):
            self.player.pause()
            self.player.seek(self.player.index + by)
        else:
            way, place = 1 if by > 0 else -1, self.source.place
            if ahead := [source for source in self.shown_sources[::way] if (source.place - place) * way > 0]:
                self.show(ahead[: abs(by)][-1])

    def _put_up(self, decoded: Decoded | None) -> None:
        self.decoded, self.prediction, self._asked, self._is_final = decoded, None, None, False

    def _on_shown(self) -> None:
        before = self.decoded
        self._put_up(self.player.current)
        if self.study and self.source and self.decoded:
            self.error = ""
            self._note_viewed(self.study, self.source, before, self.decoded)
            self._wake_analyser()
        self._look_up()
        if not self.prediction:
            self.changed.emit()

    def _on_failed(self, error: FileError) -> None:
        self._put_up(None)
        self.error = error.brief
        if not error.path.exists():
            self.error += "\n\nIf it has been moved, choose Study › Find moved files."
        self._wake_analyser()
        index = self.player.index
        if self.study and self.source and (copy := self.study.store.picture(self.source.id, index)):
            picture = from_png(copy)  # a finding is still shown when its recording has gone
            kept = (*(d.at for d in self.study.all(Decision)), *(photo.at for photo in self.study.all(Photo)))
            time = next((at.time for at in kept if at[:2] == (self.source.id, index)), 0)
            frame = Frame(index, time, lambda: picture)
            self.decoded = Decoded(Request(self.source.file, index), frame, to_image(picture), self.player.times)
            self._look_up()
        self.changed.emit()

    def _wake_analyser(self) -> None:
        """The model loads only after the first picture is up: importing torch holds up everything else."""
        if self.analyser.state is State.IDLE and not self._start_timer.isActive():
            self._start_timer.start()

    def _note_viewed(self, study: Study, source: StudySource, before: Decoded | None, now: Decoded) -> None:
        frame, times = now.frame, now.times
        played_on = before and self.player.is_playing and abs(frame.time - before.frame.time) <= _GLIMPSE
        first, last = sorted((before.frame.index if before and played_on else frame.index, frame.index))
        study.mark_viewed(source, range(first, last + 1))
        if not source.coverage.frame_count and times.complete.is_set():  # known even if the model never runs
            height, width = frame.picture.shape[:2]
            study.record(source, [], Coverage.of(source.file.path, width, height, times))

    def _on_recorded(self) -> None:
        """What another model said of this frame goes at once."""
        if self.study and self.study.model is not self._model:
            self._model = self.study.model
            self._put_up(self.decoded)
            self.changed.emit()
        self._look_up()

    def _look_up(self) -> None:
        """In playback the latest stored result is held. A frame that stands still gets its own, from the full network;
        if analysis has passed it over or not come this far, that is shown but changes no score."""
        study, source, decoded = self.study, self.source, self.decoded
        if not (study and source and decoded) or self._is_final:
            return
        index, is_moving = decoded.frame.index, self.player.is_playing
        result = study.held_result(source, index) if is_moving else study.result(source, index)
        self._is_final = bool(result and result.score.number == index and not result.score.judgement.screened)
        if (judgement := result and result.score.judgement) != (self.prediction and self.prediction.judgement):
            self.prediction = Prediction(judgement, result.attention) if judgement and result else None
            self.changed.emit()
        is_signed_unseen = study.is_signed and source.scores.place(index) is None  # it shows what was signed
        if self.player.has_arrived and not (is_moving or self._is_final or is_signed_unseen or decoded is self._asked):
            self._asked = decoded
            self.analyser.worker.preview(decoded)

    def _on_previewed(self, decoded: Decoded, prediction: Prediction) -> None:
        study, source = self.study, self.source
        if study and source and decoded is self.decoded and not self._is_final and study.model == self.analyser.card:
            self.prediction, self._is_final = prediction, True
            if self.is_flagged:
                study.keep_map(source, decoded.frame.index, prediction.attention)
            self.changed.emit()
