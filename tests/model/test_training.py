import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from safetensors.torch import load_file

from glinet.architecture import Architecture
from glinet.modelfile import read_card
from glinet.training import augmentation
from glinet.training.calibration import choose_threshold, fit_temperature
from glinet.training.evaluation import mean_with_interval
from glinet.training.labels import read_labels
from glinet.training.recipe import RECIPES, Recipe, read_recipe
from glinet.training.trainer import train
from glinet.training.truth import Annotated
from recordings import mucosa

SMALL = Recipe(Architecture(size=64, width=24), epochs=2, batch_size=8, cached_epochs=1)


def with_disc(seed, side):
    x, y = np.random.default_rng(seed).integers(side // 4, 3 * side // 4, 2).tolist()
    mask = cv2.circle(np.zeros((side, side), np.uint8), (x, y), side // 7, 255, -1)
    return Annotated(mucosa(side, side, seed, (x, y, side // 7)), mask)


def is_disc(picture):
    return picture[..., 1] < 0.36 * picture[..., 0]


@pytest.fixture
def table(tmp_path):
    rows = ["image,label,mask,split"]
    for number, split in enumerate(["train"] * 24 + ["val"] * 6 + ["test"] * 8):
        picture, mask = with_disc(number, 96)
        Image.fromarray(picture if number % 2 else mucosa(96, 96, number)).save(tmp_path / f"{number}.png")
        Image.fromarray(mask).save(tmp_path / f"{number}-mask.png")
        rows.append(f"{number}.png,spot,{number}-mask.png,{split}" if number % 2 else f"{number}.png,healthy,,{split}")
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    return tmp_path / "labels.csv"


def test_train_then_evaluate_learns_new_classes_and_where_they_are(glinet, table, tmp_path):
    recipe, model, figures = tmp_path / "small.toml", tmp_path / "spots.safetensors", tmp_path / "figures.json"
    recipe.write_text(
        "epochs = 40\ncached_epochs = 8\nbatch_size = 8\nlearning_rate = 3e-3\n[architecture]\nsize = 64\nwidth = 24"
    )
    (tmp_path / "3.png").write_bytes(b"not a picture")
    result = glinet("train", table, "--out", model, "--recipe", recipe, "--normal", "Healthy")
    assert result.exit_code == 1
    assert "3.png: is damaged" in result.stderr
    card = read_card(model)
    assert (card.classes, card.normal, card.outlined) == (("healthy", "spot"), ("healthy",), ("spot",))
    assert not list(tmp_path.glob(".*"))

    assert glinet("evaluate", table, "--model", model, "--json", figures).exit_code == 0
    measured = json.loads(figures.read_text())
    assert measured["pictures"] == 8
    assert min(measured[name] for name in ("accuracy", "precision", "recall", "f1", "pointing")) > 0.85
    assert measured["dice"] > 0.7


@pytest.mark.parametrize("adapter_rank", [0, 2])
def test_an_interrupted_run_ends_as_an_unbroken_one_and_reads_no_test_picture(table, tmp_path, adapter_rank):
    recipe = replace(SMALL, normal=("healthy",), architecture=replace(SMALL.architecture, adapter_rank=adapter_rank))
    for number in range(30, 38):
        (tmp_path / f"{number}.png").unlink()
    samples = read_labels(table, pytest.fail)

    def run(name, stop_at=None):
        steps = []
        for step in train(samples, recipe, tmp_path / name, tmp_path / f"{name}-work", pytest.fail, "cpu"):
            steps += [step.done] if step.stage == "Training" else []
            if steps[-1:] == [stop_at]:
                break
        return steps

    assert run("whole") == [1, 2, 3, 4, 5, 6]
    assert run("broken", stop_at=5) + run("broken") == [1, 2, 3, 4, 5, 4, 5, 6]
    torch.testing.assert_close(load_file(tmp_path / "broken"), load_file(tmp_path / "whole"))


def test_half_size_epochs_come_first_and_hand_on_their_weights(table, tmp_path):
    full = replace(SMALL.architecture, size=128, adapter_rank=2)
    recipe = replace(SMALL, normal=("healthy",), architecture=full, half_size_epochs=8, epochs=1, learning_rate=3e-3)

    def losses(recipe):
        steps = train(read_labels(table, pytest.fail), recipe, tmp_path / "m", tmp_path / "work", pytest.fail, "cpu")
        return [step.loss for step in steps if step.stage == "Training"]

    primed = losses(recipe)
    assert (len(primed), read_card(tmp_path / "m").architecture.size) == (24 + 3, 128)
    assert primed[24] < 0.8 * losses(replace(recipe, half_size_epochs=0))[0]


def test_data_without_normal_pictures_or_masks_is_refused(glinet, table, tmp_path):
    table.write_text(table.read_text().replace("mask", "unused", 1))
    result = glinet("train", table, "--out", tmp_path / "m.safetensors")
    assert result.exit_code == 1
    assert "would flag everything" in result.stderr
    assert not (tmp_path / "m.safetensors").exists()


@pytest.mark.parametrize("name", [path.stem for path in RECIPES.glob("*.toml")])
def test_packaged_recipes_are_valid(name):
    assert read_recipe(name).epochs > 0


@pytest.mark.parametrize("line", ["epochs = 0", "epochs = 'many'", "epoch = 3", "[architecture]\nwithout = ['XY']"])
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


def test_intervals_count_patients_not_pictures():
    _, (low, high) = mean_with_interval((str(i), i % 2) for i in range(400))
    _, (grouped_low, grouped_high) = mean_with_interval((str(i % 10), i % 2) for i in range(400))
    assert (low, high) == pytest.approx((0.45, 0.55), abs=0.01)
    assert grouped_high - grouped_low > 0.5
    assert mean_with_interval((str(i), 0) for i in range(25)) == (0, (0, 0.1372))
