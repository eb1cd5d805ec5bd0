"""Options and checks that several commands share."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from glinet.errors import printable
from glinet.files import check_writable


def _check_device(name: str | None) -> str | None:
    if name and name.lower().partition(":")[0] not in ("auto", "cpu", "cuda", "mps"):
        raise typer.BadParameter("it is cpu, cuda, cuda:N, mps or auto")
    return name


Model = Annotated[Path | None, Option(metavar="FILE", help="A model file, in place of the packaged one.")]
Device = Annotated[str | None, Option(callback=_check_device, help="cpu, cuda, cuda:N or mps; by default the best.")]
Json = Annotated[Path | None, Option("--json", metavar="FILE", dir_okay=False, help="Write the full results here.")]


def check_outputs(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    """Inputs are never written to, and an hour's work must not end at a folder that cannot be."""
    resolved = {Path(os.path.realpath(path)) for path in outputs if path}
    if clashes := resolved & {Path(os.path.realpath(path)) for path in inputs}:
        raise typer.BadParameter(f"the output would replace an input, {printable(min(clashes))}")
    for folder in {path.parent for path in resolved}:
        check_writable(folder)
