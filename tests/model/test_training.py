import json
import os
import socket
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import load_file

from glinet.architecture import Architecture
from glinet.field import Field
from glinet.modelfile import SHIPPED_MODEL, read_card
from glinet.network.adapters import is_adapter
from glinet.predictor import Predictor
from glinet.training import augmentation
from glinet.training.calibration import calibrated_like, choose_candidate_threshold, choose_threshold, fit_temperature
from glinet.training.classes import new_card
from glinet.training.dataset import Draws
from glinet.training.evaluation import mean_with_interval
from glinet.training.labels import read_labels
from glinet.training.recipe import RECIPES, Recipe, read_recipe
from glinet.training.survey import survey
from glinet.training.team import Team
from glinet.training.trainer import Training
from lessons import SMALL, spots, with_disc
from recordings import mucosa

QUICK = Recipe(Architecture(size=64, width=24), from_imagenet=True, epochs=2, least_steps=0, batch_size=8)


def is_disc(picture):
    return picture[..., 1] < 0.36 * picture[..., 0]


@pytest.fixture
def table(tmp_path):
    return spots(tmp_path / "spots")


def steps_of(table, recipe, out, base=None):
    surveyed = yield from survey(read_labels(table, pytest.fail), pytest.fail)
    yield from Training(surveyed, recipe, base, out.with_suffix(".work"), Team("cpu")).run(out)


def test_train_then_evaluate_learns_new_classes_and_where_they_are(glinet, small_model, table, tmp_path):
    card = read_card(small_model)
    assert (card.classes, card.normal, card.outlined) == (("plain", "spot"), ("plain",), ("spot",))
    assert (card.datasets, card.signature.endswith(", locally trained)")) == (("local data",), True)
    assert glinet("evaluate", table, "--model", small_model, "--json", tmp_path / "figures.json").exit_code == 0
    measured = json.loads((tmp_path / "figures.json").read_text())
    assert measured["pictures"] == 8
    assert min(measured[name] for name in ("accuracy", "precision", "recall", "f1", "pointing")) > 0.85
    assert measured["dice"] > 0.7


def test_fine_tuning_on_one_new_lesion_keeps_the_old_one_and_the_normal_class(glinet, small_model, tmp_path, home):
    pale, model = spots(tmp_path / "pale", "pale patch", (245, 240, 200), with_normal=False), tmp_path / "m.safetensors"
    (tmp_path / "pale/3.png").write_bytes(b"not a picture")
    (tmp_path / "quick.toml").write_text("least_steps = 160\nbatch_size = 8")
    options = "--from", small_model, "--recipe", tmp_path / "quick.toml", "--json", tmp_path / "result.json"
    result = glinet("train", pale, "--out", model, *options)
    assert (result.exit_code, result.stderr.count("3.png: is damaged")) == (1, 1)
    assert (
        "pale-patch     23      6      8\nKept from the base model: plain, spot.\nIt will take about" in result.stdout
    )
    comparison = json.loads((tmp_path / "result.json").read_text())
    assert (comparison["old"]["figures"]["accuracy"], comparison["unchecked"]) == (0, ["plain", "spot"])
    assert comparison["new"]["figures"]["accuracy"] > 0.85
    assert not list(home.glob("training/*"))

    glinet("evaluate", spots(tmp_path / "old"), "--model", model, "--split", "all", "--json", tmp_path / "old.json")
    by_class = json.loads((tmp_path / "old.json").read_text())["by"]
    assert by_class["spot"]["accuracy"] > 0.85
    assert by_class["plain"]["flagged"] < 0.15

    screener = Predictor.load(model).screener
    assert screener.card.classes == ("plain", "pale-patch", "spot")
    for colour in ((245, 240, 200), (150, 30, 40)):
        unseen = [screener.cut(with_disc(seed, 96, colour).picture) for seed in range(100, 120)]
        assert all(judgement.suspicion >= screener.card.threshold for judgement, _ in screener.predict(unseen))


def test_a_class_that_the_new_model_lost_is_named(glinet, small_model, tmp_path):
    table = spots(tmp_path / "mislabelled")
    table.write_text(table.read_text().replace("spot,train", "blemish,train"))
    (tmp_path / "forgetful.toml").write_text("least_steps = 100\nbatch_size = 4\nrehearsed_share = 0.0")
    options = "--from", small_model, "--recipe", tmp_path / "forgetful.toml"
    result = glinet("train", table, "--out", tmp_path / "m", *options)
    assert "The new model has lost: spot." in result.stdout
    assert "spot taken for blemish" in result.stdout


@pytest.mark.parametrize("depth", ["modules", "adapters", "everything"])
def test_an_interrupted_run_ends_as_an_unbroken_one_whatever_the_test_split(table, small_model, monkeypatch, depth):
    monkeypatch.setattr("glinet.training.loop.CHECKPOINT_SECONDS", 0)
    recipe = Recipe(depth=depth, epochs=1, least_steps=0, batch_size=8)

    def run(name, stop_at=None):
        steps = []
        for step in steps_of(table, recipe, table.with_name(name), small_model):
            steps += [step.done] if step.stage == "Training" else []
            if steps[-1:] == [stop_at]:
                break
        return steps

    assert run("whole") == [1, 2, 3]
    Image.fromarray(mucosa(96, 96, 99)).save(table.with_name("37.png"))
    assert (run("broken", stop_at=2), run("broken")) == ([1, 2], [3])
    whole = load_file(table.with_name("whole"))
    torch.testing.assert_close(load_file(table.with_name("broken")), whole, rtol=0, atol=0)
    trained = {is_adapter(name) for name, tensor in whole.items() if name.startswith("backbone.") and tensor.any()}
    assert trained == {"modules": set(), "adapters": {True}, "everything": {False}}[depth]
    assert Predictor.load(table.with_name("whole")).card.classes == ("plain", "spot")


def test_half_size_epochs_come_first_and_hand_on_their_weights(table):
    recipe = replace(QUICK, normal=("plain",), half_size_epochs=10, epochs=1, learning_rate=3e-3)
    recipe = replace(recipe, architecture=replace(recipe.architecture, size=128))

    def losses(recipe):
        return [step.loss for step in steps_of(table, recipe, table.with_name("m")) if step.stage == "Training"]

    primed = losses(recipe)
    assert (len(primed), read_card(table.with_name("m")).architecture.size) == (30 + 3, 128)
    assert primed[30] < 0.8 * losses(replace(recipe, half_size_epochs=0))[0]


def test_a_screening_network_is_distilled_from_imagenet_if_the_recipe_says_how(table):
    small = Architecture("mobilenetv3_large_100.ra_in1k", 64, 12)
    screener = Recipe(small, depth="everything", least_steps=50, batch_size=8, taught_every=2, taught_batches=5)
    list(steps_of(table, replace(QUICK, normal=("plain",), screener=screener), table.with_name("m")))
    screener = Predictor.load(table.with_name("m")).screener
    pictures = [with_disc(seed, 96).picture if seed % 2 else mucosa(96, 96, seed) for seed in range(100, 120)]
    suspicions = [judgement.suspicion for judgement, _ in screener.predict(list(map(screener.cut, pictures)))]
    assert (screener.card.architecture.width, np.mean(suspicions[1::2]) > np.mean(suspicions[::2])) == (12, True)


def test_the_candidate_threshold_lets_through_what_the_model_flags():
    assert choose_candidate_threshold([0.001, *np.linspace(0.305, 1, 200)], 0.5) == 0.31
    assert (choose_candidate_threshold([0.9], 0.2), choose_candidate_threshold([], 0.2)) == (0.2, 0.2)


def test_two_processes_train_together_and_write_one_model(table, small_model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    train = "train", table, "--from", small_model, "--epochs", "4", "--device", "cpu", "--out", tmp_path / "two"
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    command = [sys.executable, *launch.split(), "-m", "glinet_desktop", *train]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert (result.stdout.count("on CPU, in 2 processes"), result.stdout.count("Wrote")) == (1, 1)
    before, after = (load_file(path)["head.classifier.weight"] for path in (small_model, tmp_path / "two"))
    assert not torch.equal(before, after)


def test_a_rare_class_is_drawn_more_often_than_its_share(table):
    samples = read_labels(table, pytest.fail)
    samples = [samples[0], *[samples[1]] * 99]
    recipe = replace(QUICK, normal=("plain",), removed_share=0, transplanted_share=0)
    draws = Draws([(sample, Field(0, 0, 96, 96)) for sample in samples], new_card(samples, recipe, ""), recipe)
    assert 0.04 < np.mean([draws[number][1].classes[0] for number in range(300)]) < 0.15


def test_data_without_normal_pictures_or_masks_or_a_base_is_refused(glinet, table, tmp_path):
    table.write_text(table.read_text().replace("mask", "unused", 1))
    (tmp_path / "small.toml").write_text(SMALL)
    result = glinet("train", table, "--out", tmp_path / "m.safetensors", "--recipe", tmp_path / "small.toml")
    assert result.exit_code == 1
    assert "would flag everything" in result.stderr
    assert not (tmp_path / "m.safetensors").exists()


@pytest.mark.parametrize("name", [path.stem for path in RECIPES.glob("*.toml")])
def test_packaged_recipes_are_valid(name):
    assert read_recipe(name).epochs <= read_recipe(name, on_gpu=True).epochs


@pytest.mark.parametrize(
    "line", ["epochs = 0", "epochs = 'many'", "epoch = 3", "depth = 'deep'", "[architecture]\nsize = 64"]
)
def test_a_faulty_recipe_is_refused_by_name(glinet, table, tmp_path, line):
    (tmp_path / "mine.toml").write_text(line)
    result = glinet("train", table, "--out", tmp_path / "m", "--recipe", tmp_path / "mine.toml")
    assert result.exit_code == 1
    assert "mine.toml: is not a valid recipe" in result.stderr


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_a_removed_lesion_leaves_no_trace(seed):
    picture, mask = augmentation.remove_lesion(with_disc(seed, 288), np.random.default_rng(seed)) or (mucosa(), 0)
    assert not np.any(mask)
    assert is_disc(picture).mean() < 0.001


@settings(max_examples=30)
@given(st.integers(0, 10**6))
def test_the_mask_follows_the_lesion_through_any_variation(seed):
    source = with_disc(seed, 288)
    source.picture[source.mask > 0] = 255
    source.picture[source.mask == 0] //= 4
    picture, mask = augmentation.vary(source, 224, np.random.default_rng(seed), may_zoom=True, normal=False)
    assert (mask > 127).mean() > 0.02
    assert (picture.max(axis=2)[mask > 127] > 120).mean() > 0.85


def test_calibration_undoes_overconfidence():
    generator = torch.Generator().manual_seed(0)
    honest = 2 * torch.randn(6000, 3, generator=generator)
    classes = torch.multinomial(honest.softmax(dim=1), 1, generator=generator)[:, 0]
    assert fit_temperature(2.5 * honest, classes) == pytest.approx(2.5, rel=0.1)


def test_the_threshold_is_the_lowest_that_keeps_normal_pictures_quiet():
    assert choose_threshold(np.arange(100) / 100, 0.1) == 0.9
    assert choose_threshold(np.zeros(100), 0.1) == choose_threshold(np.ones(5), 0.1) == 0.5


def test_a_fine_tuned_threshold_rises_only_with_further_lesion_classes():
    base = replace(read_card(SHIPPED_MODEL), threshold=0.8)
    cards = (replace(base, classes=(*base.classes, *more)) for more in ("", "a", "abcdef"))
    assert [calibrated_like(base, card).threshold for card in cards] == [0.8, 0.86, 0.89]


def test_intervals_count_patients_not_pictures():
    _, (low, high) = mean_with_interval((str(i), i % 2) for i in range(400))
    _, (grouped_low, grouped_high) = mean_with_interval((str(i % 10), i % 2) for i in range(400))
    assert (low, high) == pytest.approx((0.45, 0.55), abs=0.01)
    assert grouped_high - grouped_low > 0.5
    assert mean_with_interval((str(i), 0) for i in range(25)) == (0, (0, 0.1372))
