import json
import shutil
import sys

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, PngImagePlugin
from pypdf import PdfReader

from glinet_desktop.analysis.pipeline import Analysis
from glinet_desktop.media.discovery import examine
from glinet_desktop.study.study import Study
from recordings import dicom, mucosa, number_in, numbered_video, on_screen, save, write_video


def analyze(glinet, tmp_path, *arguments):
    result = glinet("analyze", *arguments, "--json", tmp_path / "out.json")
    return result, json.loads((tmp_path / "out.json").read_text())


def test_analyze_a_video_then_report_on_its_study(glinet, tmp_path, polyp_video, predictor):
    result, document = analyze(glinet, tmp_path, polyp_video, "--study", tmp_path / "s.glinet", "--device", "cpu")
    assert result.exit_code == 0
    assert "25 of 25 frames analysed; 1 event" in result.stdout
    assert (document["device"], document["model"]["sha256"]) == ("cpu", predictor.card.sha256)
    (source,) = document["sources"]
    assert [source[key] for key in ("status", "message", "width", "height", "frame_count")] == [
        "ok",
        None,
        720,
        540,
        25,
    ]
    frames = {frame["index"]: frame for frame in source["frames"]}
    assert [frame["time"] for frame in source["frames"]] == pytest.approx([n / 25 for n in sorted(frames)])
    (event,) = source["events"]
    best = frames[event["best_frame"]]
    assert (best["label"], best["flagged"], best["view"], best["suspicion"]) == (
        "polyp",
        True,
        "usable",
        event["suspicion"],
    )

    assert glinet("report", tmp_path / "s.glinet", "--pdf", tmp_path / "r.pdf").exit_code == 0
    (page,) = PdfReader(tmp_path / "r.pdf").pages
    for words in ("DRAFT", "No findings have been recorded", "Undecided suggestions", "Polyp suggested"):
        assert words in page.extract_text()
    assert len(page.images) >= 1


def test_a_bad_file_fails_alone_and_each_still_gets_its_map(glinet, tmp_path, polyp_pictures):
    folder = tmp_path / "in"
    save(dicom(polyp_pictures[8]), folder / "a.dcm")
    Image.fromarray(polyp_pictures[8]).save(folder / "a.png")
    (folder / "cut.png").write_bytes((folder / "a.png").read_bytes()[:9000])
    (folder / "Thumbs.db").write_text("x")
    result, document = analyze(glinet, tmp_path, folder, tmp_path / "gone.mp4", "--maps", tmp_path / "maps")
    assert result.exit_code == 1
    assert "cut.png: the picture is damaged" in result.stderr
    assert "gone.mp4: No such file" in result.stderr
    sources = {source["path"].rpartition("/")[2]: source for source in document["sources"]}
    assert {name: source["status"] for name, source in sources.items()} == {
        "a.dcm": "ok",
        "a.png": "ok",
        "cut.png": "failed",
        "gone.mp4": "failed",
        "Thumbs.db": "skipped",
    }
    assert sources["a.dcm"]["frames"] == sources["a.png"]["frames"]
    assert sorted(path.name for path in (tmp_path / "maps").iterdir()) == ["a-2.png", "a.png"]
    attention, (x, y) = np.asarray(Image.open(tmp_path / "maps/a.png")), sources["a.png"]["frames"][0]["peak"]
    assert attention.shape == (540, 720)
    assert attention[y, x] == attention.max() > 200
    assert not attention[:, :170].any()


def test_a_cut_recording_is_incomplete(glinet, tmp_path):
    path = numbered_video(tmp_path / "a.ts", 16)
    path.write_bytes(path.read_bytes()[:-1000])
    result, document = analyze(glinet, tmp_path, path)
    (source,) = document["sources"]
    assert (result.exit_code, source["status"], source["message"]) == (
        1,
        "incomplete",
        "a.ts: the recording is cut off",
    )
    assert 8 <= source["frames"][-1]["index"] < 16


def test_a_study_takes_one_patient_only(glinet, tmp_path):
    files = [save(dicom(mucosa(), PatientID=name), tmp_path / name) for name in ("A7", "B8")]
    result = glinet("analyze", *files, "--study", tmp_path / "s.glinet")
    assert result.exit_code == 1
    assert "B8: belongs to another patient" in result.stderr
    with Study(tmp_path / "s.glinet") as study:
        assert [len(source.scores) for source in study.sources] == [1]


@pytest.mark.parametrize(("every_frame", "rate", "scored"), [(False, 5, 3), (True, 25, 18)])
def test_the_model_sees_each_frame_under_its_own_number_and_a_frozen_one_once(
    tmp_path, predictor, polyp_pictures, monkeypatch, every_frame, rate, scored
):
    pictures = [polyp_pictures[number // 6 * 8] for number in range(18)]
    file = examine(
        write_video(tmp_path / "a.mkv", pictures, stamps=range(0, 1800 // rate, 100 // rate), options={"qp": "0"})
    )
    seen, predict = [], predictor.predict
    monkeypatch.setattr(predictor, "predict", lambda cutouts: seen.extend(cutouts) or predict(cutouts))
    results = [result for batch in Analysis(file, predictor, every_frame=every_frame) for result in batch]
    assert (len(seen), [result.score.number for result in results]) == (scored, list(range(18)))
    alone = [attention.values.astype(int) for _, attention in predict([predictor.cut(p) for p in pictures[::6]])]
    closest = [np.argmin([abs(result.attention.values - values).sum() for values in alone]) for result in results]
    assert closest == [number // 6 for number in range(18)]


@pytest.mark.parametrize(
    "arguments",
    [
        ["analyze"],
        ["analyse", "a.png"],
        ["analyze", "a.png", "--device", "toaster"],
        ["analyze", "a.png", "--maps", "."],
        ["analyze", "a.png", "--json", "a.png"],
        ["frames", "a.png", "--out", "."],
        ["frames", "a.png", "--index", "-1", "--out", "."],
        ["frames", "0.png", "--index", "0", "--out", "."],
        ["report", "a.glinet"],
        ["evaluate", ".", "--split", "some"],
        ["--no-such-option"],
    ],
    ids=" ".join,
)
def test_a_wrong_call_ends_with_status_2_and_harms_no_input(glinet, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(mucosa()).save("a.png")
    shutil.copy("a.png", "0.png")
    assert glinet(*arguments).exit_code == 2
    assert all(np.array_equal(Image.open(name), mucosa()) for name in ("a.png", "0.png"))


def test_frames_writes_those_that_exist(glinet, tmp_path):
    path = numbered_video(tmp_path / "a.mpg", 50, codec="mpeg2video")
    result = glinet("frames", path, "--index", 41, "--index", 0, "--index", 50, "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert "a.mpg: has no frame 50" in result.stderr
    assert {png.name: number_in(np.asarray(Image.open(png))) for png in (tmp_path / "out").iterdir()} == {
        "0.png": 0,
        "41.png": 41,
    }


@pytest.mark.parametrize("kind", ["png", "mp4"])
@pytest.mark.parametrize(("colour", "size"), [("white", 13), ("yellow", 22), ("#00ff00", 17), ("black", 40)])
def test_anonymised_frames_keep_the_mucosa_and_nothing_else(glinet, tmp_path, polyp_pictures, kind, colour, size):
    letters = Image.new("L", (800, 560))
    for place, text in (
        ((200, 230), "MUSTERMANN Erika"),
        ((420, 60), "27.03.1961"),
        ((430, 470), "ID 4711"),
        ((9, 500), "Ward 4"),
    ):
        ImageDraw.Draw(letters).text(place, text, 255, ImageFont.load_default(size))
    screens = [Image.fromarray(on_screen(picture[10:530, 184:704], 260, 20, 800, 560)) for picture in polyp_pictures]
    for screen in screens:
        screen.paste(colour, mask=letters)
    path, metadata = tmp_path / f"a.{kind}", PngImagePlugin.PngInfo()
    metadata.add_text("Author", "Mustermann")
    if kind == "png":
        screens[0].save(path, pnginfo=metadata)
    else:
        write_video(path, list(map(np.asarray, screens)))

    assert glinet("frames", path, "--index", 0, "--out", tmp_path / "out", "--anonymize").exit_code == 0
    assert b"Mustermann" not in (tmp_path / "out/0.png").read_bytes()
    kept = np.asarray(Image.open(tmp_path / "out/0.png")).any(axis=2)
    assert kept.shape == (560, 800)
    assert not kept[np.asarray(letters) > 64].any()
    assert not kept[:, :255].any()
    clear = cv2.dilate(np.asarray(letters), np.ones((41, 41)))[110:450, 350:690] == 0
    assert kept[110:450, 350:690][clear].mean() > 0.97


def test_pictures_of_any_shape_and_file_name_are_scored(glinet, tmp_path):
    names = ["[red]a", "--b", "c\udce9" if sys.platform == "linux" else "cé"]  # the last is not UTF-8
    for name, size in zip(names, [(1, 1), (5000, 3), (2, 900)], strict=True):
        Image.fromarray(mucosa(*size)).save(tmp_path / f"{name}.png")
    result, document = analyze(
        glinet, tmp_path, tmp_path, "--study", tmp_path / "s.glinet", "--maps", tmp_path / "maps"
    )
    assert (result.exit_code, [len(source["frames"]) for source in document["sources"]]) == (0, [1, 1, 1])
    assert "[red]a.png: " in result.stdout
    assert glinet("report", tmp_path / "s.glinet", "--pdf", tmp_path / "r.pdf").exit_code == 0
