"""Analysis without a window: its results as JSON, attention maps and a study."""

from collections.abc import Iterator
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from glinet.errors import FileError, printable
from glinet.files import replacing
from glinet_desktop.analysis.events import Event, find_events
from glinet_desktop.analysis.pipeline import Analysis
from glinet_desktop.analysis.results import Coverage, FrameResult, FrameScore
from glinet_desktop.analysis.scores import Scores
from glinet_desktop.export.analysis_json import AnalysisDocument
from glinet_desktop.export.coverage import sampling
from glinet_desktop.media.discovery import SourceFile
from glinet_desktop.media.loader import NotAPictureError
from glinet_desktop.study.membership import add_files
from glinet_desktop.study.pictures import png
from glinet_desktop.study.records import StudySource
from glinet_desktop.study.store import create_study
from glinet_desktop.study.study import Study

if TYPE_CHECKING:
    from glinet.predictor import Predictor

_SAVE_EVERY = 256  # frames


class Outcome(NamedTuple):
    coverage: Coverage
    covered: int
    events: list[Event] | None = None
    """None while the source is still being analysed."""
    sampling: str = ""


class Batch:
    def __init__(self, predictor: "Predictor", maps: Path | None, study: Path | None, *, every_frame: bool) -> None:
        self._predictor, self._maps, self._every_frame = predictor, maps, every_frame
        self._map_names: set[str] = set()
        self._sources: dict[tuple[str, ...], StudySource] = {}
        self.document = AnalysisDocument(predictor.card, predictor.device.type)
        if study and not study.exists():
            create_study(study)
        self._study = Study(study) if study else None
        if self._study:
            self._study.check_changeable()
            self._study.use_model(predictor.card)

    def admit(self, files: list[SourceFile]) -> list[FileError]:
        """Put the files into the study, if there is one. Returns those that it refuses."""
        if not self._study:
            return []
        refused = add_files(self._study, files)
        self._sources = {source.file.fingerprints: source for source in self._study.sources}
        return refused

    def note_unopened(self, error: FileError) -> None:
        skipped = isinstance(error, NotAPictureError)
        self.document.add(error.path, Coverage("skipped" if skipped else "failed", error.brief))

    def analyse(self, file: SourceFile) -> Iterator[Outcome]:
        study, source = self._study, self._sources.get(file.fingerprints)
        writes_maps = self._maps is not None and not file.is_video
        analysis = Analysis(file, self._predictor, every_frame=self._every_frame or writes_maps)
        frames: dict[int, tuple[FrameScore, tuple[int, int]]] = {}
        maps: list[str] = []
        for results in analysis:
            frames |= {result.score.number: (result.score, result.attention.peak) for result in results}
            if study and source:
                study.record(source, results, analysis.coverage)
                if len(frames) % _SAVE_EVERY < len(results):
                    study.save_progress()
            if self._maps and writes_maps:
                maps += [self._write_map(self._maps, file, result, analysis.coverage) for result in results]
            yield Outcome(analysis.coverage, analysis.covered)
        coverage = analysis.coverage
        if study and source:
            study.record(source, [], coverage)
        in_order = [frames[number] for number in sorted(frames)]
        scores = Scores.of(score for score, _ in in_order)
        events = find_events(scores, scores.flags(self._predictor.card.threshold), coverage.frame_seconds)
        self.document.device = self._predictor.device.type
        self.document.add(file.path, coverage, in_order, events, maps)
        yield Outcome(coverage, analysis.covered, events, sampling([scores]))

    def _write_map(self, folder: Path, file: SourceFile, result: FrameResult, coverage: Coverage) -> str:
        stem = file.path.stem + (f"-frame{result.score.number}" if coverage.frame_count > 1 else "")
        names = chain([f"{stem}.png"], (f"{stem}-{copy}.png" for copy in count(2)))  # two folders may have an IM0001
        name = next(name for name in names if name.casefold() not in self._map_names)
        self._map_names.add(name.casefold())
        with replacing(folder / name) as scratch:
            scratch.write_bytes(png(result.attention.on_picture((coverage.height, coverage.width))))
        return printable(name)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._study:
            self._study.close()
