"""What the command line prints: results on standard output, progress and messages on standard error."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Self

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from glinet.errors import printable

if TYPE_CHECKING:
    from glinet.modelfile import ModelCard
    from glinet_desktop.export.batch import Outcome
    from glinet_desktop.media.discovery import SourceFile

_FIGURES = ("accuracy", "precision", "recall", "f1", "flagged", "dice", "pointing", "poor", "not_endoscopy")
_LOGGED_FROM = 200  # steps; without a terminal, a shorter stage prints no progress


class Terminal:
    """One command's output. Leaving it after any problem ends the command with status 1."""

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = (
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeRemainingColumn(),
        )
        self._bar = Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("")
        self._stage, self._tenths, self._failed = "", 0, False

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage != self._stage:
            self._stage, self._tenths = stage, 0
            self._bar.reset(self._task, description=stage)
        if self._console.is_terminal:
            self._bar.update(self._task, completed=done, total=total or None)
            self._bar.start()
        elif total >= _LOGGED_FROM and (tenths := 10 * done // total) > self._tenths:
            self._tenths = tenths
            self._console.print(f"{stage}: {10 * tenths}%")

    def downloading(self, done: int, total: int) -> None:
        self.progress("Downloading the backbone, once", done, total)

    def result(self, text: str) -> None:
        self._clear()
        typer.echo(text)

    def notes(self, notes: Iterable[object]) -> None:
        for note in notes:
            self._console.print(str(note))

    def problem(self, problem: object) -> None:
        self._failed = True
        self.notes([problem])

    def problems(self, problems: Iterable[object]) -> None:
        for problem in problems:
            self.problem(problem)

    def _clear(self) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._clear()
        if self._failed and kind is None:
            raise typer.Exit(1)


def source_line(file: "SourceFile", outcome: "Outcome", card: "ModelCard") -> str:
    from glinet_desktop.study.wording import clock, counted, nothing_suggested

    coverage, events, name = outcome.coverage, outcome.events or [], printable(file.path)
    if coverage.status == "failed":
        return f"{name}: failed"
    if coverage.frame_count == 1 and not file.is_video:
        verdict = f"{events[0].label} suggested, score {events[0].suspicion:.2f}" if events else nothing_suggested(card)
        return f"{name}: {verdict[0].lower()}{verdict[1:]}"
    main = [event for event in events if not event.minor]
    found = counted(len(main), "event") if events else nothing_suggested(card).lower()
    if minor := len(events) - len(main):
        found += f", and {minor} brief or in a poor view"
    state = "" if coverage.status == "ok" else " (incomplete)"
    lines = [
        f"  {clock(event.start, tenths=True)}-{clock(event.end, tenths=True)}  {event.label} suggested, "
        f"score {event.suspicion:.2f}, frames {event.first}-{event.last}, best {event.best}"
        for event in main
    ]
    heading = f"{name}: {outcome.covered:,} of {counted(coverage.frame_count, 'frame')} analysed{state}; {found}"
    return "\n".join([heading, *lines, *([f"  {outcome.sampling}"] if outcome.sampling else [])])


def figures_table(rows: Mapping[str, Mapping[str, Any]]) -> str:
    names = [name for name in _FIGURES if any(name in figures for figures in rows.values())]
    width = max(map(len, rows))
    lines = [" ".join([" " * width, "pictures", *(name.rjust(8) for name in names)])]
    for title, figures in rows.items():
        cells = ((f"{figures[name]:.3f}" if name in figures else "-").rjust(max(len(name), 8)) for name in names)
        lines.append(" ".join([title.ljust(width), f"{figures['pictures']:8}", *cells]))
    return "\n".join(lines)
