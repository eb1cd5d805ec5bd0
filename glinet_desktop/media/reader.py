"""Reading from one source after another, without opening the same one twice in a row."""

from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.source import Source


class Reader:
    def __init__(self) -> None:
        self._open: tuple[SourceFile, Source] | None = None

    def source(self, file: SourceFile) -> Source:
        if not self._open or self._open[0] != file:
            self.close()
            self._open = file, file.open()
        return self._open[1]

    def close(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None
