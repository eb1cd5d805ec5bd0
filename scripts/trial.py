"""Try an installation: review the demo in the window, analyse, export in every format, and fine-tune.

Run it with that installation's Python. To see any use of the network, by native libraries too:

    strace -f --seccomp-bpf -e trace=%network -o trace PYTHON scripts/trial.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

import glinet_desktop
from glinet_desktop.ui.analyser import State
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme

sys.path.append(str(Path(__file__).absolute().parents[1] / "tests"))
from lessons import spots


def wait(condition):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def review():
    apply_theme(QApplication([]))
    window = MainWindow()
    window.show()
    window.opener.open_demo()
    wait(lambda: window.review.screen.analyser.state in (State.FINISHED, State.UNAVAILABLE))
    assert window.review.items, window.banner.text.text()
    window.review.go_to(window.review.items[0])
    wait(lambda: window.review.current)
    window.commands["confirm"].trigger()
    window.commands["report_page"].trigger()
    wait(lambda: window.report.pages)
    study = window.review.study
    print(f"Reviewed the demo: {len(study.findings)} finding")
    window.close()
    return study.path


def glinet(*arguments):
    print("glinet", arguments[0], flush=True)
    subprocess.run([Path(sys.executable).with_name("glinet"), *arguments], check=True)


def main(folder):
    print("Trying", Path(glinet_desktop.__file__).parent)
    study, video = review(), folder / "synthetic-demo.mp4"
    glinet("doctor")
    glinet("analyze", video, "--json", folder / "analysis.json")
    formats = [word for kind in ("pdf", "text", "dicom", "tables", "pictures") for word in (f"--{kind}", folder / kind)]
    glinet("report", study, *formats, "--clips", folder / "clips")
    glinet("report", study, *formats, "--anonymize", "--overwrite")
    glinet(
        "train", spots(folder / "spots"), "--normal", "plain", "--epochs", "1", "--out", folder / "spots.safetensors"
    )
    glinet("analyze", video, "--model", folder / "spots.safetensors")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as os.environ["GLINET_HOME"]:
        main(Path(os.environ["GLINET_HOME"]))
