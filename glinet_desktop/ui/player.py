"""Which frame is on screen, and when the next is due."""

import sys
import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from glinet.errors import FileError
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.source import FrameTimes
from glinet_desktop.ui.decoder import Decoded, Decoder, Request

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_JUMP = 12  # frames; a shorter move is a step, and waits for the exact frame
_LONGEST_WAIT = 1.0  # seconds; a pause in the recording is not sat through


class Player(QObject):
    shown = Signal()
    """`current` has changed."""
    state_changed = Signal()
    ended = Signal()
    failed = Signal(FileError)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.current: Decoded | None = None
        self.times = FrameTimes()
        self.is_playing = False
        self.speed = 1.0
        self.direction = 1
        """-1 plays in reverse."""
        self.route: list[range] | None = None
        """The stretches to play; None for all."""
        self.loops = False
        self.index = 0
        """Where the player is or is heading; `current` may lag."""
        self._request: Request | None = None
        self._upcoming: Decoded | None = None
        self._clock: tuple[float, float] | None = None  # a moment, and the video's time at that moment
        self._decoder = Decoder(self)
        self._decoder.decoded.connect(self._take)
        self._decoder.failed.connect(self._fail)
        self._timer = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._show_upcoming)
        self._unlisted_time = 0.0
        self._retry_timer = QTimer(self, singleShot=True, interval=250)
        self._retry_timer.timeout.connect(lambda: self.seek_time(self._unlisted_time))

    @property
    def has_arrived(self) -> bool:
        return self.current is not None and self.current.frame.index == self.index

    @property
    def at_end(self) -> bool:
        return self.times.complete.is_set() and self.index >= len(self.times) - 1

    def open(self, file: SourceFile, index: int = 0, *, play: bool = False) -> None:
        self.current, self.times, self.index, self._clock = None, FrameTimes(), index, None
        self.direction = 1
        self._retry_timer.stop()
        self._set_playing(play)
        self._ask(Request(file, index))
        self.shown.emit()

    def seek(self, index: int) -> None:
        if not self._request:
            return
        index = max(min(index, len(self.times) - 1) if self.times else index, 0)
        self._retry_timer.stop()
        is_jump = abs(index - self.index) > _JUMP
        self.index, self._clock = index, None
        self._ask(Request(self._request.file, index, rough_first=is_jump))
        self.state_changed.emit()

    def seek_time(self, seconds: float) -> None:
        """While the frames are still being listed, go as far as is known, and then on."""
        self.seek(self.times.index_at(seconds))
        if self.times and not self.times.complete.is_set() and seconds > self.times.seconds[-1]:
            self._unlisted_time = seconds
            self._retry_timer.start()

    def skip(self, seconds: float) -> None:
        if self.times:
            self.seek_time(self.times.seconds[self.index] + seconds)

    def play(self, direction: int = 1) -> None:
        """Forward from the very end, it starts again."""
        self.direction, stretches = direction, self._stretches()
        is_over = direction > 0 and stretches and not self._stretch_for(self.index + 1)
        self._set_playing(True)
        self.seek(stretches[0].start if is_over else self.index)

    def loop(self, stretch: range) -> None:
        """From the frame on screen, which is in it, until paused."""
        self.route, self.loops, self.direction = [stretch], True, 1
        self._set_playing(True)
        self.seek(self.index)

    def pause(self) -> None:
        if self.is_playing:
            self._timer.stop()
            if self.has_arrived and self.current:
                self._request = self.current.request  # the frame that was fetched ahead is not wanted
        self._set_playing(False)

    def change_speed(self, steps: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + steps, 0), len(SPEEDS) - 1)])

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._clock = None
        self.state_changed.emit()

    def close(self) -> None:
        """Show nothing, whatever is still on its way."""
        self._timer.stop()
        self._retry_timer.stop()
        self._request = self.current = None
        self._set_playing(False)

    def stop(self) -> None:
        self.close()
        self._decoder.stop()

    def _set_playing(self, playing: bool) -> None:
        self.is_playing = playing
        self.state_changed.emit()

    def _ask(self, request: Request) -> None:
        self._timer.stop()
        self._request = request
        self._decoder.request(request)

    def _take(self, decoded: Decoded) -> None:
        if decoded.request is not self._request:
            if not self.has_arrived and self._request and decoded.request.file == self._request.file:
                self._show(decoded)  # while scrubbing, a late picture is better than none
            return
        self._upcoming = decoded
        ahead = (decoded.frame.time - self._video_time()) * self.direction
        wait = ahead / self.speed if self.is_playing and self._clock else 0
        if wait > _LONGEST_WAIT:
            wait, self._clock = _LONGEST_WAIT, None
        if wait > 0:
            self._timer.start(round(1000 * wait))
        else:
            self._show_upcoming()

    def _show_upcoming(self) -> None:
        assert self._upcoming
        decoded = self._upcoming
        self.index = decoded.request.index
        self._show(decoded)
        if self.is_playing and self.has_arrived and self._request is decoded.request:
            self._clock = self._clock or (time.monotonic(), decoded.frame.time)
            self._advance(decoded.request)

    def _show(self, decoded: Decoded) -> None:
        self.current, self.times = decoded, decoded.times
        self.shown.emit()

    def _advance(self, after: Request) -> None:
        """Fetch the next frame, or a later one if decoding has fallen behind the clock."""
        step, way = after.index + self.direction, self.direction
        stretch = self._stretch_for(step) or (self._stretches()[::way][0] if self.loops else None)
        if not stretch:
            self._set_playing(False)
            self.ended.emit()
        elif step in stretch:
            due = self.times.index_at(self._video_time()) if self._clock else step
            wanted = min(max(step, due), stretch[-1]) if way > 0 else max(min(step, due), stretch[0])
            self._ask(Request(after.file, wanted))
        else:
            self._clock = None
            self._ask(Request(after.file, stretch[::way][0]))

    def _stretches(self) -> list[range]:
        whole = range(len(self.times) if self.times.complete.is_set() else sys.maxsize)
        return [whole] if self.route is None else self.route

    def _stretch_for(self, index: int) -> range | None:
        """The one that has this frame, or else the next in the direction of play."""
        way = self.direction
        return next((s for s in self._stretches()[::way] if s and (s[::way][-1] - index) * way >= 0), None)

    def _video_time(self) -> float:
        moment, seconds = self._clock or (time.monotonic(), 0.0)
        return seconds + (time.monotonic() - moment) * self.speed * self.direction

    def _fail(self, request: Request, error: FileError) -> None:
        if request is not self._request:
            return
        if self.is_playing and self.times and not self.loops:
            self._advance(request)  # past a damaged frame
        else:
            self._set_playing(False)
            self.failed.emit(error)
