"""A training run from start to end. The command line carries it out itself, the window in a child process."""

import shutil
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from glinet.architecture import Depth
from glinet.errors import FileError, GlinetError
from glinet.modelfile import SHIPPED_MODEL, read_card
from glinet.training.archives import download
from glinet.training.labels import OnProblem, Sample
from glinet.training.messages import Message, Progress
from glinet.training.recipe import Recipe, read_recipe
from glinet.training.sources import read_data
from glinet_desktop.export.training_set import write_training_set
from glinet_desktop.study.data_folder import data_folder
from glinet_desktop.study.store import is_study
from glinet_desktop.study.training_runs import copies_in, copies_of, run_for

if TYPE_CHECKING:
    from glinet.hub import OnDownload

Mode = Literal["plan", "train", "resume"]
"""`train` goes on from a checkpoint too. `resume` also keeps the studies as they were when the run began."""


@dataclass(frozen=True)
class TrainingJob:
    data: tuple[Path, ...]
    """Without any, the recipe's archive is downloaded: the caller has shown its terms."""
    out: Path
    name: str = ""
    base: Path | None = None
    recipe: str | None = None
    normal: tuple[str, ...] = ()
    lesions: tuple[str, ...] = ()
    depth: Depth | None = None
    epochs: int | None = None
    device: str | None = None

    @property
    def work(self) -> Path:
        return run_for(data_folder(), self.out)

    def read_recipe(self, *, on_gpu: bool = False) -> Recipe:
        recipe = read_recipe(self.recipe, on_gpu=on_gpu) if self.recipe else Recipe()
        recipe = replace(recipe, name=self.name or recipe.name or self.out.stem, depth=self.depth or recipe.depth)
        return replace(recipe, epochs=self.epochs, least_steps=0) if self.epochs else recipe


def archive_path(recipe: Recipe) -> Path:
    return data_folder() / "archives" / Path(urlsplit(recipe.archive).path).name


def carry_out(job: TrainingJob, mode: Mode, on_problem: OnProblem, on_download: "OnDownload") -> Iterator[Message]:
    """Yield the plan and, last, the comparison, with progress between. Of several processes, only the first does."""
    if job.base:
        read_card(job.base)  # a damaged one is refused before the long import
    from glinet.predictor import Predictor
    from glinet.training.comparison import compare
    from glinet.training.survey import survey
    from glinet.training.team import Team
    from glinet.training.trainer import Training

    def steps() -> Iterator[Message]:
        recipe = job.read_recipe(on_gpu=team.device.type == "cuda")
        with team.one_first():
            if mode != "resume" and team.is_first_here:
                shutil.rmtree(copies_in(job.work), ignore_errors=True)
            samples = yield from _read(job, recipe, report)
        if any(job.out.resolve() == path.resolve() for s in samples for path in (s.image, s.mask) if path):
            raise FileError(job.out, "is one of the pictures, and is not replaced")
        recipe = recipe.with_roles(job.normal, job.lesions, {sample.label for sample in samples})
        surveyed = yield from survey(samples, report)
        base = job.base or (None if recipe.from_imagenet else SHIPPED_MODEL)
        training = Training(surveyed, recipe, base, job.work, team, on_download)
        yield training.plan()
        if mode == "plan":
            return
        yield from training.run(job.out)
        if not team.rank:
            old, new = (Predictor.load(path, job.device, on_download) for path in (base, job.out))
            held_out = (
                [entry.sample for entry in surveyed if entry.sample.split == split] for split in ("test", "val")
            )
            comparison = yield from compare(old, new, next(filter(None, held_out), []), report)
            yield comparison

    with closing(Team(job.device)) as team:
        report = (lambda _: None) if team.rank else on_problem
        yield from (message for message in steps() if not team.rank)


def read_samples(data: tuple[Path, ...], work: Path, on_problem: OnProblem) -> Generator[Progress, None, list[Sample]]:
    """Studies become tables in `work`. One that cannot be read is left out."""
    studies = [path for path in data if is_study(path) or path.suffix == ".glinet"]
    tables = [path for path in data if path not in studies]
    for done, study in enumerate(studies, 1):
        table = copies_of(study, work) / "labels.csv"
        try:
            if not table.exists():
                write_training_set(study, table.parent, on_problem)
        except FileError as error:
            on_problem(error)
        tables += [table] * table.exists()
        yield Progress("Reading studies", done, len(studies))
    if not tables:
        raise GlinetError("The studies hold no finding with a term, and no event marked as not a lesion.")
    return (yield from read_data(tables, work, on_problem))


def _read(job: TrainingJob, recipe: Recipe, on_problem: OnProblem) -> Generator[Progress, None, list[Sample]]:
    data = tuple(folder / name for folder in job.data for name in recipe.datasets) or job.data
    if not data and not archive_path(recipe).exists():
        yield from download(recipe.archive, archive_path(recipe))
    return (yield from read_samples(data or (archive_path(recipe),), job.work, on_problem))
