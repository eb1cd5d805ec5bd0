"""Fine-tuning on another hospital's classes, with default settings: python benchmarks/fine_tuning.py DATA WORK [STEP]

The steps are `command-line`, `figures`, `window` and `scaling`; by default all run. Memory is as Linux gives it.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from glinet.training.labels import read_labels
from glinet_desktop.ui.main_window import MainWindow
from media import milliseconds_until


def train(*arguments):
    """Seconds, and the peak memory in GB."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "glinet_desktop", "train", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1e6


def command_line(data, work):
    seconds, memory = train(data / "edd2020", "--out", work / "edd.safetensors")
    print(f"command line: {seconds / 60:.1f} minutes, {memory:.1f} GB")


def figures(data, work):
    from glinet.predictor import Predictor
    from glinet.training.evaluation import score_samples

    def flags(predictor, samples):
        judgements = (outcome.judgement for outcome in score_samples(predictor, samples, print))
        return [judgement.suspicion >= predictor.card.threshold and judgement.lesion for judgement in judgements]

    old, new = Predictor.load(), Predictor.load(work / "edd.safetensors")
    normal = [sample for sample in read_labels(data / "kvasir-samples", print) if sample.label == "no-lesion"]
    print(f"normal pictures flagged: {sum(map(bool, flags(new, normal)))} of {len(normal)}")
    clinic = read_labels(data / "cvc-clinicdb", print)
    polyps = [sample for sample, flag in zip(clinic, flags(old, clinic), strict=True) if flag == "polyp"]
    after = flags(new, polyps)
    kept, named = sum(map(bool, after)) / len(after), after.count("polyp") / len(after)
    print(f"of {len(after)} polyp flags on ClinicDB, {kept:.1%} stay flagged, {named:.1%} as polyp")
    edd = [sample for sample in read_labels(data / "edd2020", print) if sample.split == "test"]
    still = [sample for sample, flag in zip(polyps, after, strict=True) if flag]
    for name, samples in (
        ("ClinicDB", still),
        ("EDD2020", [s for s, f in zip(edd, flags(new, edd), strict=True) if f]),
    ):
        print(
            f"of its flags on {name}, {sum(map(bool, flags(new.screener, samples)))} of {len(samples)} pass screening"
        )


def window(data, work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication([])
    main, start = MainWindow(), time.perf_counter()
    main.show()
    main.commands["train_page"].trigger()
    page = main.train
    page.setup.add(data / "edd2020")
    page.setup.name.setText("EDD")
    checked = milliseconds_until(page.setup.go.isEnabled, start)
    print(f"window: checked in {checked / 1000:.0f} s. {page.setup.summary.text()}")
    page.setup.go.click()
    whole = milliseconds_until(lambda: len(page.models.cards) > 1, start)
    print(f"window: {whole / 60_000:.1f} minutes. {page.result.accessibleDescription()[:420]}")
    main.close()


def scaling(data, work):
    """Two epochs, and so without the least number of steps, which would hide the growth."""
    samples, seconds = read_labels(data / "edd2020", print), []
    for every in (10, 1):
        rows = (f"{s.image},{s.label},{s.mask},{s.split}" for s in samples[::every])
        (work / "part.csv").write_text("\n".join(["image,label,mask,split", *rows]))
        seconds.append(train(work / "part.csv", "--epochs", "2", "--out", work / "part.safetensors")[0])
    print(f"ten times the pictures: {seconds[1] / seconds[0]:.1f} × the time")


if __name__ == "__main__":
    data, work = (Path(argument).absolute() for argument in sys.argv[1:3])
    os.environ["GLINET_HOME"] = str(work)
    for step in (command_line, figures, window, scaling):
        if sys.argv[3:] in ([], [step.__name__.replace("_", "-")]):
            step(data, work)
