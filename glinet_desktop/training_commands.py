"""`glinet train` and `glinet evaluate`."""

import json
import shutil
import sys
import tempfile
from collections.abc import Generator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from typer import Argument, Option

from glinet.architecture import Depth
from glinet.errors import FileError, GlinetError, printable
from glinet.files import replacing
from glinet.training.messages import Comparison, Message, Plan, Progress
from glinet_desktop.command_options import Device, Json, Model, check_outputs
from glinet_desktop.terminal import Terminal, figures_table

T = TypeVar("T")
_DATA = "A labels.csv, class folders, a ZIP file of either, or a study."


def train(
    out: Annotated[Path, Option(metavar="FILE", dir_okay=False, help="The model file to write.")],
    data: Annotated[list[Path] | None, Argument(help=_DATA, readable=False)] = None,
    base: Annotated[Path | None, Option("--from", metavar="MODEL", help="By default the packaged one.")] = None,
    recipe: Annotated[str | None, Option(metavar="NAME", help="A packaged recipe, or a TOML file.")] = None,
    normal: Annotated[list[str] | None, Option(metavar="CLASS", help="A class that is no lesion.")] = None,
    lesion: Annotated[list[str] | None, Option(metavar="CLASS", help="One that is, whatever its name.")] = None,
    name: Annotated[str, Option(help="The model's name; by default that of its file.")] = "",
    depth: Annotated[Depth | None, Option(help="How much to train; by default the modules.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="In place of the recipe's.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the counts and the expected time.")] = False,
    accept_terms: Annotated[bool, Option("--accept-terms", help="Download the recipe's data unasked.")] = False,
    json_file: Json = None,
    device: Device = None,
) -> None:
    """Fine-tune or train a model. Run it again after an interruption, and it goes on."""
    from glinet.modelfile import SHIPPED_MODEL
    from glinet_desktop.training_job import TrainingJob, archive_path, carry_out

    roles = tuple(normal or ()), tuple(lesion or ())
    job = TrainingJob(tuple(data or ()), out, name, base, recipe, *roles, depth, epochs, device)
    chosen = job.read_recipe()
    if not (job.data or chosen.archive):
        raise typer.BadParameter("give the data, or a recipe that downloads its own", param_hint="DATA")
    check_outputs(
        [*job.data, *filter(None, [base or (None if chosen.from_imagenet else SHIPPED_MODEL)])], [out, json_file]
    )
    if not (job.data or archive_path(chosen).exists()):
        typer.echo(chosen.terms, err=True)
        if not (accept_terms or (sys.stdin.isatty() and typer.confirm("Accept these terms?", err=True))):
            raise typer.BadParameter("nothing is downloaded until the terms are accepted", param_hint="--accept-terms")
    with Terminal() as terminal:
        try:
            for message in carry_out(job, "plan" if dry_run else "train", terminal.problem, terminal.downloading):
                _tell(message, terminal)
                if isinstance(message, Comparison):
                    shutil.rmtree(job.work, ignore_errors=True)
                    terminal.result(f"Wrote {printable(out)}")
                    _write_json(json_file, asdict(message))
        finally:
            if (dry_run or isinstance(sys.exception(), GlinetError)) and not any(job.work.glob("*.checkpoint")):
                shutil.rmtree(job.work, ignore_errors=True)


def evaluate(
    data: Annotated[list[Path], Argument(help=_DATA, readable=False)],
    model: Model = None,
    json_file: Json = None,
    split: Annotated[str, Option(help="test, val, train or all.")] = "test",
    by: Annotated[str, Option(metavar="COLUMN", help="Also give the figures for each value of this column.")] = "label",
    device: Device = None,
) -> None:
    """Measure a model on labelled pictures."""
    from glinet.training.labels import SPLITS
    from glinet.training.survey import survey
    from glinet_desktop.analysis.start import load_model
    from glinet_desktop.training_job import read_samples

    if split not in (*SPLITS, "all"):
        raise typer.BadParameter("it is test, val, train or all", param_hint="--split")
    check_outputs([*data, *filter(None, [model])], [json_file])
    with Terminal() as terminal, tempfile.TemporaryDirectory() as work:
        listed = _finish(read_samples(tuple(data), Path(work), terminal.problem), terminal)
        if split != "all" and not all(sample.split for sample in listed):
            listed = [entry.sample for entry in _finish(survey(listed, terminal.problem), terminal)]
        samples = [sample for sample in listed if split in (sample.split, "all")]
        if not samples:
            raise FileError(data[0], f"has no pictures in the {split} split; --split all scores every one")
        if by.lower() != "label" and not any(by.lower() in sample.cells for sample in samples):
            raise typer.BadParameter(f"the table has no column '{by}'", param_hint="--by")

        from glinet.training.classes import in_words_of
        from glinet.training.evaluation import score_samples, summarise, summarise_by

        predictor, outcomes = load_model(model, device, terminal.downloading), []
        card = predictor.card
        for outcome in score_samples(predictor, in_words_of(card, samples), terminal.problem):
            outcomes.append(outcome)
            terminal.progress("Scoring", len(outcomes), len(samples))
        figures, parts = summarise(outcomes, card), summarise_by(by.lower(), outcomes, card)
        terminal.result(f"{card.name}, threshold {card.threshold}, on {len(outcomes)} of {len(listed)} rows ({split})")
        terminal.result(figures_table({"all": figures} | {f"  {name}": part for name, part in parts.items()}))
        heading = {"model": {"name": card.name, "sha256": card.sha256}, "split": split}
        _write_json(json_file, heading | figures | {"by": parts})


def _finish(steps: Generator[Progress, None, T], terminal: Terminal) -> T:
    try:
        while True:
            step = next(steps)
            terminal.progress(step.stage, step.done, step.total)
    except StopIteration as end:
        return end.value


def _write_json(path: Path | None, document: object) -> None:
    if path:
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(document, indent=2))


def _tell(message: Message, terminal: Terminal) -> None:
    match message:
        case Progress(stage, done, total):
            terminal.progress(stage, done, total)
        case Plan(counts, normal):
            rows = [(name + " (normal)" * (name in normal), *own) for name, own in counts.items()]
            terminal.result(_columns([("", "train", "val", "test"), *rows]))
            if message.refusal:
                raise GlinetError(message.refusal)
            terminal.result("\n".join(message.remarks()))
        case Comparison():
            terminal.result(_comparison_text(message))


def _comparison_text(comparison: Comparison) -> str:
    confusion = comparison.new.confusion
    answers = sorted({*confusion, *(answer for row in confusion.values() for answer in row)})
    matrix = [
        (f"{answers.index(label) + 1} {label}", *(row.get(a, 0) for a in answers)) for label, row in confusion.items()
    ]
    legend = ", ".join(f"{number} {answer}" for number, answer in enumerate(answers, 1))
    mistakes = [
        f"  {m.label} taken for {m.answer} ({m.score:.2f}): {printable(m.image)}" for m in comparison.mistakes[:5]
    ]
    lines = [
        "",
        _columns([(f"{comparison.pictures} held-out pictures", "old", "new"), *comparison.rows()]),
        f"\nThe new model's answers ({legend}):",
        _columns([("", *range(1, len(answers) + 1)), *matrix]),
        *(["\nIts worst mistakes:", *mistakes] if mistakes else []),
    ]
    return "\n".join([*lines * bool(confusion), *comparison.warnings()])


def _columns(rows: list[tuple[object, ...]]) -> str:
    width = max(len(str(row[0])) for row in rows)
    return "\n".join(str(first).ljust(width) + "".join(f"{cell!s:>7}" for cell in cells) for first, *cells in rows)
