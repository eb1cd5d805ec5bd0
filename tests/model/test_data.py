"""Every way in which labelled pictures reach the trainer."""

import io
import threading
import zipfile
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2
import pytest
from PIL import Image

from glinet.errors import FileError
from glinet.modelfile import SHIPPED_MODEL, read_card
from glinet.training.classes import new_card
from glinet.training.recipe import RECIPES, Recipe, read_recipe
from glinet.training.sources import read_data
from glinet.training.survey import survey
from lessons import with_disc
from recordings import mucosa

KVASIR = "dyed-lifted-polyps dyed-resection-margins esophagitis normal-cecum normal-pylorus normal-z-line polyps"
KVASIR = [f"kvasir-dataset/{name}" for name in (*KVASIR.split(), "ulcerative-colitis")]
HYPERKVASIR = [
    f"labeled-images/{category}/{name}"
    for category, names in {
        "lower-gi-tract/anatomical-landmarks": "cecum ileum retroflex-rectum",
        "lower-gi-tract/pathological-findings": "hemorrhoids polyps "
        + " ".join(f"ulcerative-colitis-grade-{grade}" for grade in ("0-1", "1", "1-2", "2", "2-3", "3")),
        "lower-gi-tract/quality-of-mucosal-views": "bbps-0-1 bbps-2-3 impacted-stool",
        "lower-gi-tract/therapeutic-interventions": "dyed-lifted-polyps dyed-resection-margins",
        "upper-gi-tract/anatomical-landmarks": "pylorus retroflex-stomach z-line",
        "upper-gi-tract/pathological-findings": "barretts barretts-short-segment esophagitis-a esophagitis-b-d",
    }.items()
    for name in names.split()
]


def jpeg(picture):
    Image.fromarray(picture).save(data := io.BytesIO(), "JPEG")
    return data.getvalue()


def pictures_in(folders, each):
    names = [f"{folder}/{number}.jpg" for folder in folders for number in range(each)]
    return {name: jpeg(mucosa(64, 64, seed)) for seed, name in enumerate(names)}


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read(tmp_path, *data):
    def steps():
        samples = yield from read_data(data, tmp_path / "work", pytest.fail)
        found.extend(entry.sample for entry in (yield from survey(samples, pytest.fail)))

    found = []
    list(steps())
    return found


@pytest.mark.parametrize("store", [unpacked, zipped])
def test_class_folders_give_labels_patients_and_splits(tmp_path, store):
    files = pictures_in(["set/Training/Polyps/anna", "set/Training/No lesion", "set/TEST/polyps"], 2)
    clutter = {"set/Thumbs.db": b"x", "__MACOSX/set/._0.jpg": b"x", "set/TEST/polyps/._0.jpg": b"x"}
    samples = read(tmp_path, store(tmp_path / "data.zip", files | clutter))
    assert Counter((sample.label, sample.split) for sample in samples) == dict.fromkeys(
        [("polyps", "train"), ("no-lesion", "train"), ("polyps", "test")], 2
    )
    assert len({sample.group for sample in samples}) == 5


def test_without_a_split_patients_and_near_duplicates_stay_together_and_rare_classes_reach_each(tmp_path):
    files = pictures_in([f"polyp/{patient}" for patient in range(60)] + [f"rare/{patient}" for patient in "abc"], 2)
    for seed in range(30):
        files[f"polyp/copy-{seed}.jpg"] = jpeg(
            cv2.convertScaleAbs(cv2.resize(mucosa(64, 64, 2 * seed), (90, 90)), beta=9)
        )
    samples, splits = read(tmp_path, unpacked(tmp_path / "data", files)), defaultdict(set)
    for sample in samples:
        splits[sample.image.stem.partition("copy-")[2] or sample.image.parent.name].add(sample.split)
    assert [len(own) for own in splits.values()] == [1] * 63
    assert {sample.split for sample in samples if sample.label == "rare"} == {"train", "val", "test"}
    assert 0.55 < sum(sample.split == "train" for sample in samples) / len(samples) < 0.85


def test_kvasir_seg_has_masks_and_shares_the_splits_of_its_twins_in_hyperkvasir(tmp_path):
    seg, whole = {}, pictures_in(HYPERKVASIR[-1:], 3)
    for seed in range(12):
        picture, mask = with_disc(seed, 64)
        seg |= {f"Kvasir-SEG/images/a{seed}.jpg": jpeg(picture), f"Kvasir-SEG/masks/a{seed}.jpg": jpeg(mask)}
        whole[f"{HYPERKVASIR[4]}/b{seed}.jpg"] = jpeg(cv2.resize(picture, (80, 80)))
    samples = read(tmp_path, zipped(tmp_path / "kvasir-seg.zip", seg), zipped(tmp_path / "h.zip", whole))
    polyps = {sample.image.stem: sample for sample in samples if sample.label == "polyps"}
    assert all(polyps[f"a{n}"].mask and polyps[f"a{n}"].split == polyps[f"b{n}"].split for n in range(12))


def test_what_is_no_data_set_is_refused_with_the_cause(tmp_path):
    sound = zipped(tmp_path / "a.zip", pictures_in(["a", "b"], 2))
    (tmp_path / "cut.zip").write_bytes(sound.read_bytes()[:-99])
    for path, cause in [
        (tmp_path / "cut.zip", "cut.zip: is damaged"),
        (unpacked(tmp_path / "flat", pictures_in(["."], 2)), "no class folders"),
        (unpacked(tmp_path / "seg", pictures_in(["images", "masks"], 2)), "no labels.csv that says what they show"),
        (unpacked(tmp_path / "two", {"a/labels.csv": b"", "b/labels.csv": b""}), "holds 2 data sets"),
    ]:
        with pytest.raises(FileError, match=cause):
            read(tmp_path, path)


@pytest.mark.parametrize(
    ("labels", "normal", "lesions"),
    [
        (["polyps", "healthy"], ["healthy"], ["polyps", "colitis"]),
        (["barretts"], ["no-lesion"], ["barretts", "polyp", "colitis"]),
        (["no-lesion"], ["no-lesion"], ["polyp", "colitis"]),
        (["cecum", "normal-z-line"], ["no-lesion", "cecum", "normal-z-line"], ["polyp", "colitis"]),
    ],
)
def test_the_bases_classes_go_on_under_the_users_names(tmp_path, labels, normal, lesions):
    (sample,) = read(tmp_path, unpacked(tmp_path / "data", pictures_in(["any"], 1)))
    card = new_card([replace(sample, label=label) for label in labels], Recipe(), "", read_card(SHIPPED_MODEL))
    assert (list(card.normal), list(card.lesions), len(card.outlined)) == (normal, lesions, 1)


@pytest.mark.parametrize(("name", "folders", "normal"), [("kvasir", KVASIR, 3), ("hyperkvasir", HYPERKVASIR, 9)])
def test_the_papers_recipes_download_after_their_terms_and_train(glinet, predictor, tmp_path, name, folders, normal):
    publisher, paper = "https://datasets.simula.no", read_recipe(name, on_gpu=True)
    assert (paper.depth, paper.epochs, paper.batch_size, paper.learning_rate) == ("everything", 100, 32, 1e-4)
    served = tmp_path / "site" / paper.archive.removeprefix(f"{publisher}/")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        text = (RECIPES / f"{name}.toml").read_text().replace(publisher, f"http://127.0.0.1:{server.server_port}")
        (tmp_path / "r.toml").write_text(f"{text}\n[architecture]\nsize = 64\nwidth = 24")
        train = "train", "--recipe", tmp_path / "r.toml", "--out", tmp_path / "m", "--epochs", 1, "--device", "cpu"
        result = glinet(*train)
        assert (result.exit_code, "research and education" in result.stderr) == (2, True)
        assert "could not be downloaded (HTTP Error 404" in glinet(*train, "--accept-terms").stderr
        zipped(served, pictures_in(folders, 3))
        assert glinet(*train, "--accept-terms").exit_code == 0
        server.shutdown()
    card = read_card(tmp_path / "m")
    assert (len(card.classes), len(card.normal), card.datasets) == (len(folders), normal, (served.name,))
    assert glinet(*train, "--dry-run").exit_code == 0, "the archive is downloaded once"
