"""The first start, against a hub of our own on the loopback interface, and the end of the process."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from glinet.errors import GlinetError
from glinet.hub import fetch_backbone
from glinet_desktop.study.study import Study
from glinet_desktop.ui.analyser import State


@pytest.fixture
def hub(predictor, tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if server.content else 403)
            for name, value in {
                "ETag": "1" * 64,
                "X-Repo-Commit": "2" * 40,
                "Content-Length": len(server.content),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()

        def do_GET(self):
            server.downloads += 1
            self.do_HEAD()
            self.wfile.write(server.content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.real, server.content, server.downloads = fetch_backbone(predictor.card.architecture.backbone), b"", 0
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def test_without_the_backbone_the_app_says_so_and_still_plays_and_reports(hub, start, polyp_video, tmp_path):
    doctor = start()
    doctor.drop(polyp_video)
    analyser, status = doctor.screen.analyser, doctor.window.status
    doctor.wait(lambda: analyser.state is State.UNAVAILABLE and doctor.screen.player.at_end)
    assert "could not be downloaded" in doctor.window.banner.text.text()
    assert (doctor.screen.prediction, doctor.events()) == (None, [])
    doctor.press("F")
    text, pictures = doctor.export(tmp_path / "report.pdf")
    assert ("1. Flagged frame" in text, "the model analysed 0 (0%)" in text, len(pictures)) == (True, True, 1)

    hub.content, activities = hub.real.read_bytes(), []
    analyser.state_changed.connect(lambda: activities.append(status.activity.text()))
    doctor.window.commands["resume"].trigger()
    doctor.await_analysis()
    assert len({activity for activity in activities if activity.startswith("Downloading")}) > 3
    fetch_backbone(analyser.card.architecture.backbone, analyser.card.backbone_sha256)
    assert hub.downloads == 1


def test_another_backbone_than_the_models_is_refused_and_fetched_again(hub, predictor):
    wanted = predictor.card.architecture.backbone, predictor.card.backbone_sha256
    hub.content = b"something else"
    with pytest.raises(GlinetError, match="not the one that the model was trained on"):
        fetch_backbone(*wanted)
    hub.content = hub.real.read_bytes()
    assert fetch_backbone(*wanted).stat().st_size == len(hub.content)


@pytest.mark.skipif(os.name != "posix", reason="it closes the window with a signal")
@pytest.mark.parametrize("frames", [0, 1], ids=["while the model loads", "in mid-analysis"])
def test_the_process_ends_cleanly(predictor, long_video, home, frames):
    def has_scored():
        for path in home.glob("studies/[!.]*.glinet"):
            with Study(path) as study:
                return study.sources and study.sources[0].viewed and len(study.sources[0].scores) >= frames
        return False

    command = [sys.executable, "-c", "from glinet_desktop.cli import app; app()", long_video]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process, ExitStack() as stack:
        stack.callback(process.kill)
        deadline = time.monotonic() + 120
        while not has_scored() and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        errors = process.communicate(timeout=60)[1]
    assert (process.returncode, [line for line in errors.splitlines() if "This plugin does not" not in line]) == (0, [])
    assert has_scored()
