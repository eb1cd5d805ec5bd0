import json
import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from pydicom import examples
from safetensors.numpy import load_file, save_file
from sklearn.datasets import load_sample_images

from glinet.devices import choose_device
from glinet.errors import FileError, GlinetError
from glinet.loading import load_network, load_screener
from glinet.modelfile import SHIPPED_MODEL, read_card, write_model
from glinet.prediction import View
from glinet.predictor import Predictor
from recordings import mucosa


def judge(predictor, picture):
    return predictor.predict([predictor.cut(picture)])[0].judgement


def python(code, **environment):
    return subprocess.run([sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True)


def test_the_package_stays_small_and_its_model_holds_no_paths():
    assert sum(path.stat().st_size for path in SHIPPED_MODEL.parent.iterdir()) < 25 * 10**6
    card = read_card(SHIPPED_MODEL)
    assert card.classes == ("no-lesion", "polyp", "colitis")
    assert ("/" in card.to_json(), "local" in card.signature) == (False, False)


def test_only_running_the_model_imports_torch():
    code = "import sys, glinet.modelfile, glinet.field, glinet_desktop.ui.app; print('torch' in sys.modules)"
    assert python(code).stdout.strip() == "False"


def test_a_cached_backbone_needs_no_network(predictor):
    code = (
        "import sys; from glinet.predictor import Predictor\n"
        "sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and print(event))\n"
        "print(Predictor.load().card.name)"
    )
    assert python(code).stdout.strip() == predictor.card.name


def test_a_model_with_missing_weights_is_refused(tmp_path, predictor):
    tensors = load_file(SHIPPED_MODEL)
    del tensors["head.classifier.weight"]
    write_model(tmp_path / "m.safetensors", predictor.card, tensors)
    with pytest.raises(FileError, match=r"m\.safetensors: is damaged"):
        Predictor.load(tmp_path / "m.safetensors")


@pytest.mark.parametrize("name", ["hf-hub:somebody/model", "local-dir:/tmp", "../other"])
def test_a_model_file_cannot_name_another_place_as_its_backbone(tmp_path, predictor, name):
    card = replace(predictor.card, architecture=replace(predictor.card.architecture, backbone=name))
    write_model(tmp_path / "m.safetensors", card, load_file(SHIPPED_MODEL))
    with pytest.raises(GlinetError, match="timm has no pretrained model"):
        Predictor.load(tmp_path / "m.safetensors")


def test_other_files_are_refused_by_name(tmp_path):
    path = tmp_path / "other.safetensors"
    for write, cause in [
        (lambda: torch.save({}, path), "no GLI-Net model"),
        (lambda: path.write_bytes(SHIPPED_MODEL.read_bytes()[:50_000]), "damaged"),
        (lambda: path.write_bytes(SHIPPED_MODEL.read_bytes()[:-4] + b"flip"), "does not match its checksum"),
        (lambda: save_file({"x": np.zeros(1)}, path), "no GLI-Net model"),
        (lambda: save_file({}, path, {"glinet_format": "2", "card": json.dumps({})}), "newer version"),
    ]:
        write()
        with pytest.raises(FileError, match=f"other.safetensors: .*{cause}"):
            read_card(path)


@pytest.mark.parametrize(("cuda", "mps", "expected"), [(1, True, "cuda"), (0, True, "mps"), (0, False, "cpu")])
def test_the_best_device_is_chosen(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert choose_device().type == expected
    with pytest.raises(GlinetError, match="no device 'cuda:3'"):
        choose_device("cuda:3")


@pytest.mark.skipif(choose_device().type == "cpu", reason="there is no GPU")
def test_the_gpu_agrees_with_the_cpu(predictor, polyp_pictures):
    on_gpu, on_cpu = (judge(model, polyp_pictures[8]) for model in (Predictor.load(), predictor))
    assert on_gpu.scores == pytest.approx(on_cpu.scores, abs=0.03)


def test_a_broken_gpu_is_left_for_the_cpu_with_a_notice(predictor, polyp_pictures, monkeypatch):
    monkeypatch.setattr("glinet.predictor.choose_device", lambda _: torch.device("meta"))  # it computes nothing
    fallen_back = Predictor.load()
    assert (fallen_back.device_name, "so the model runs on the CPU" in fallen_back.notice) == ("CPU", True)
    assert judge(fallen_back, polyp_pictures[8]) == judge(predictor, polyp_pictures[8])


def test_running_out_of_memory_shrinks_the_batch(predictor, polyp_pictures):
    def overflow(_, inputs):
        if len(inputs[0]) > 1:
            raise torch.OutOfMemoryError

    short, cutouts = (
        Predictor(predictor.screener.card, predictor.screener.network),
        list(map(predictor.cut, polyp_pictures[:5])),
    )
    with short.network.backbone.register_forward_pre_hook(overflow):
        suspicions = [judgement.suspicion for judgement, _ in short.predict(cutouts)]
    assert short.batch_size < 4
    assert suspicions == pytest.approx([j.suspicion for j, _ in predictor.screener.predict(cutouts)], abs=0.02)


@pytest.mark.parametrize("load", [load_network, load_screener])
def test_folding_changes_no_score(predictor, polyp_pictures, load):
    network, square = load(SHIPPED_MODEL, predictor.card).eval(), predictor.cut(polyp_pictures[8]).square
    with torch.no_grad():
        before = network(torch.from_numpy(square)[None])
        torch.testing.assert_close(network.for_inference()(torch.from_numpy(square)[None]), before, atol=0.01, rtol=0)


@pytest.mark.parametrize("screens", [False, True])
def test_pictures_of_other_things_are_not_endoscopy_and_are_still_scored(predictor, screens):
    predictor = predictor.screener if screens else predictor
    page = np.full((700, 500, 3), 250, np.uint8)
    for line in range(20):
        cv2.putText(
            page, f"Referral letter, line {line * 37}", (30, 50 + 30 * line), 0, 0.8, (20, 20, 20), 1, cv2.LINE_AA
        )
    for picture in (page, examples.rgb_color.pixel_array, *load_sample_images().images):
        judgement = judge(predictor, np.ascontiguousarray(picture))
        assert judgement.view is View.NOT_ENDOSCOPY
        assert sum(judgement.scores.values()) == pytest.approx(1, abs=1e-3)


def test_blur_red_out_and_darkness_are_poor_views(predictor, polyp_pictures):
    clear = polyp_pictures[8]
    red_out = (cv2.GaussianBlur(mucosa(400, 400), (0, 0), 12) * (1.1, 0.35, 0.3)).astype(np.uint8)
    assert judge(predictor, clear).view is View.USABLE
    for picture in (cv2.GaussianBlur(clear, (0, 0), 14), red_out, clear // 8, np.zeros_like(clear)):
        assert judge(predictor, picture).view is View.POOR
