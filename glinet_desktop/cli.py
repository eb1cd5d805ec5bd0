"""The command line. Each command imports what it needs, so that help is quick and training needs no Qt."""

import io
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from glinet.errors import FileError, GlinetError, printable
from glinet_desktop import __version__
from glinet_desktop.checkup import has_screen
from glinet_desktop.command_options import Device, Json, Model, check_outputs
from glinet_desktop.pacs_commands import pacs
from glinet_desktop.setup_commands import doctor, menu_entry, pack, unpack
from glinet_desktop.terminal import Terminal, source_line
from glinet_desktop.training_commands import evaluate, train


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Without a command, the arguments are what the window opens."""
        named = args and args[0] in (*self.commands, "--help", "-h", "--version")
        misspelt = args and args[0].isalpha() and not os.path.lexists(args[0])
        return super().parse_args(ctx, args if named or misspelt else ["open", *args])

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except GlinetError as error:
            typer.echo(error, err=True)
            raise typer.Exit(1) from error


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(pacs, name="pacs")


def _folder(help: str) -> Any:
    return Option(metavar="DIR", file_okay=False, help=help)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(__version__)
        raise typer.Exit


Join = Annotated[bool, Option("--join", help="The videos are the parts of one recording, in this order.")]
StudyFile = Annotated[Path, Argument(help="A study file.", readable=False)]
Anonymize = Annotated[bool, Option("--anonymize", help="Leave out identifiers, dates and all typed text.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files of the same name without asking.")]


@app.callback()
def main(
    version: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Review endoscopy with GLI-Net. `glinet [PATH...]` opens the window. For research use only."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # on Windows, a pipe's encoding lacks most scripts


@app.command("open")
def open_window(
    paths: Annotated[list[Path] | None, Argument(help="Files, folders or a study.", readable=False)] = None,
    join: Join = False,
    model: Model = None,
    device: Device = None,
) -> None:
    """Open the window; the word `open` may be left out."""
    _run_window(paths or [], model, device, join=join)


@app.command()
def demo(model: Model = None, device: Device = None) -> None:
    """Open the window on a synthetic colonoscopy."""
    _run_window([], model, device, demo=True)


@app.command()
def analyze(
    paths: Annotated[list[Path], Argument(help="Files and folders.", readable=False)],
    json_file: Json = None,
    maps: Annotated[Path | None, Option(metavar="DIR", file_okay=False, help="Write each still's map here.")] = None,
    study: Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Make or extend this study.")] = None,
    model: Model = None,
    device: Device = None,
    every_frame: Annotated[bool, Option("--every-frame", help="Run the full network on every frame.")] = False,
    join: Join = False,
) -> None:
    """Analyse without a window, and print a summary."""
    from glinet_desktop.analysis.start import load_model
    from glinet_desktop.export.batch import Batch
    from glinet_desktop.study.intake import take_in

    with Terminal() as terminal:
        intake = take_in(paths, join=join)
        intake.failed += [FileError(path, "is a study; name its sources instead") for path in intake.studies]
        inputs = [path for file in intake.files for path in file.paths]
        check_outputs(
            [*inputs, *filter(None, [study, model])],
            [json_file, *(maps / f"{path.stem}.png" for path in inputs if maps)],
        )
        terminal.problems(intake.failed)
        terminal.notes(f"Skipped {error}" for error in intake.skipped)
        if not intake.files and not json_file:
            return
        predictor = load_model(model, device, terminal.downloading)
        with Batch(predictor, maps, study, every_frame=every_frame) as batch:
            terminal.problems(batch.admit(intake.files))
            for file in intake.files:
                for outcome in batch.analyse(file):
                    terminal.progress(file.name, outcome.covered, outcome.coverage.frame_count)
                terminal.result(source_line(file, outcome, predictor.card))
                terminal.problems(filter(None, [outcome.coverage.message]))
            terminal.notes(filter(None, [predictor.notice]))
            for error in (*intake.failed, *intake.skipped):
                batch.note_unopened(error)
            if json_file:
                batch.document.write(json_file)


@app.command()
def frames(
    path: Annotated[Path, Argument(help="A video, a picture or a DICOM file.", readable=False)],
    index: Annotated[list[int], Option(min=0, metavar="N", help="A frame, counted from 0. May be repeated.")],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="Where to write N.png.")],
    anonymize: Annotated[bool, Option("--anonymize", help="Black out text and all outside the field.")] = False,
) -> None:
    """Write frames as the window shows them."""
    from glinet_desktop.export.frames import write_frames

    check_outputs([path], [out / f"{number}.png" for number in index])
    with Terminal() as terminal:
        terminal.problems(write_frames(path, index, out, anonymise=anonymize))


@app.command()
def report(
    study: StudyFile,
    pdf: Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Write the report as PDF/A.")] = None,
    text: Annotated[Path | None, Option(metavar="FILE", dir_okay=False, help="Write it as plain text.")] = None,
    dicom: Annotated[Path | None, _folder("Write it, a Structured Report and the key frames as DICOM.")] = None,
    tables: Annotated[Path | None, _folder("Write findings and per-frame scores as CSV and JSON.")] = None,
    pictures: Annotated[Path | None, _folder("Write the pictures of findings and landmarks.")] = None,
    clips: Annotated[Path | None, _folder("Write an MP4 clip of each finding.")] = None,
    overlay: Annotated[bool, Option(help="Show the model's outline and the drawn shapes.")] = True,
    anonymize: Anonymize = False,
    overwrite: Overwrite = False,
) -> None:
    """Export a study. An unsigned one comes out as a draft."""
    from glinet_desktop.export.options import Options, Redaction
    from glinet_desktop.export.outputs import Targets, export

    targets = Targets(pdf, text, dicom, tables, pictures, clips)
    if not any(targets):
        raise typer.BadParameter("give at least one of --pdf, --text, --dicom, --tables, --pictures and --clips")
    with Terminal() as terminal:
        options = Options(overlay, Redaction() if anonymize else None, terminal.progress)
        terminal.problems(_asking(partial(export, study, targets, options), overwrite))
        terminal.result("\n".join(f"Wrote {printable(path)}" for path in targets if path))


@app.command()
def tables(
    studies: Annotated[list[Path], Argument(help="Study files.", readable=False)],
    out: Annotated[Path, _folder("Where to write findings and scores, as CSV and JSON.")],
    anonymize: Anonymize = False,
    overwrite: Overwrite = False,
) -> None:
    """Export the findings and per-frame scores of many studies together."""
    from glinet_desktop.export.options import Options, Redaction
    from glinet_desktop.export.outputs import export_tables

    with Terminal() as terminal:
        options = Options(redaction=Redaction() if anonymize else None, on_progress=terminal.progress)
        terminal.problems(_asking(partial(export_tables, studies, out, options), overwrite))
        terminal.result(f"Wrote {printable(out)}")


for command in (train, evaluate, doctor, pack, unpack, menu_entry):
    app.command()(command)


def _run_window(paths: list[Path], model: Path | None, device: str | None, **options: bool) -> None:
    if not has_screen():
        raise GlinetError("There is no screen to open the window on. 'glinet analyze' works without one.")
    try:
        from glinet_desktop.ui.app import run
    except ImportError as error:
        raise GlinetError(f"The window cannot start ({error}). 'glinet doctor' names the remedy.") from error
    raise typer.Exit(run(paths, model, device, **options))


def _asking(write: Callable[..., list[FileError]], overwrite: bool) -> list[FileError]:
    """Ask before replacing a file, if there is anybody to ask."""
    from glinet_desktop.export.outputs import AlreadyThereError

    try:
        return write(overwrite=overwrite)
    except AlreadyThereError as error:
        question = f"{printable(error.path)} exists. Replace it, and any other file in the way?"
        if sys.stdin.isatty() and typer.confirm(question, err=True):
            return write(overwrite=True)
        raise GlinetError(f"{error}. --overwrite replaces it.") from error
