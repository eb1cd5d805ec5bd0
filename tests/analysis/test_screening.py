"""The cascade's rules, with networks that read their scores from the picture's colour; then with the real ones."""

import json
from dataclasses import replace
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from glinet.prediction import Attention, Judgement, Prediction, View
from glinet_desktop.analysis.confirmation import unconfirmed
from glinet_desktop.analysis.events import find_events
from glinet_desktop.analysis.pipeline import Analysis
from glinet_desktop.analysis.scores import NO_SCORES, Scores
from glinet_desktop.media.discovery import examine
from glinet_desktop.media.source import Frame, FrameTimes, Source
from recordings import number_in, numbered_video, write_video
from studies import CARD

SUSPICIONS = {
    ".": (0, 0),
    "p": (1, 1),
    "?": (0, 1),
    "f": (0.3, 0.18),
    "g": (0.3, 0.3),
}  # the full network's, and the screening one's
SMALL = replace(
    CARD,
    architecture=replace(CARD.architecture, size=32),
    screener=replace(CARD.screener, threshold=0.4),
    threshold=0.8,
)
STRETCHES = st.lists(st.tuples(st.sampled_from("..p?"), st.sampled_from([1, 2, 3, 5, 8, 13, 25, 60])), max_size=8)


class Painted(Source):
    def __init__(self, text, rate, frozen):
        self.path, self.width, self.height, self._text, self._frozen = Path("a"), 8, 8, text, frozen
        self.times = FrameTimes(round(number / rate, 6) for number in range(len(text)))

    def approach(self, index):
        self._check_index(index)
        colour = [50 + 200 * value for value in SUSPICIONS[self._text[index]]] + [0 if self._frozen else index % 5 * 9]
        yield Frame(index, self.times.seconds[index], lambda: np.full((8, 8, 3), colour, np.uint8))

    def samples(self, count):
        return []


class Reading:
    device, batch_size = torch.device("cpu"), 4

    def __init__(self, card=SMALL, channel=0):
        self.card, self._channel, self.seen = card, channel, 0
        self.screener = card.screener and Reading(card.of_screener(), 1)

    def predict(self, cutouts):
        self.seen += len(cutouts)
        return [
            Prediction(
                Judgement({}, "polyp", (int(cutout.square[0, 0, self._channel]) - 50) / 200, View.USABLE),
                Attention(np.zeros((1, 1), np.uint8), cutout.field, (0, 0)),
            )
            for cutout in cutouts
        ]


def analysis_of(text, rate=25, earlier=NO_SCORES, model=None, *, frozen=False, every_frame=False):
    file = SimpleNamespace(open=lambda: Painted(text, rate, frozen))
    return Analysis(file, model or Reading(), earlier, every_frame=every_frame)


def scores_of(steps):
    return NO_SCORES | Scores.of(result.score for results in steps for result in results)


def events_of(scores, rate=25, threshold=0.8):
    found = find_events(scores, scores.flags(threshold), 1 / rate)
    return [set(range(event.first, event.last + 1)) for event in found if not event.minor]


@settings(max_examples=60)
@given(STRETCHES, st.sampled_from([5, 10, 24, 25, 30000 / 1001, 30, 60]))
def test_no_stretch_goes_unseen_no_lesion_is_missed_and_no_flicker_becomes_an_event(stretches, rate):
    text = "." + "".join(kind * length for kind, length in stretches)
    scores = scores_of(analysis := analysis_of(text, rate))
    assert (analysis.coverage.status, scores.covered, scores.end) == ("ok", len(text), len(text))
    assert (np.diff(scores.time) < 0.3).all()
    events, dense = events_of(scores, rate), scores_of(analysis_of(text, rate, every_frame=True))
    assert (dense.number.tolist(), dense.screened.any()) == (list(range(len(text))), False)
    assert all(any(event & true for true in events_of(dense, rate)) for event in events)
    length = int(np.ceil(0.3 * rate))
    for start in (start for start in range(len(text)) if text[start : start + length] == "p" * length):
        assert any(event & set(range(start, start + length)) for event in events)


@given(st.integers(0, 4))
def test_an_interrupted_analysis_goes_on_without_a_gap(steps):
    text = "." * 70 + "p" * 10 + "." * 70
    earlier = scores_of(islice(filter(None, analysis_of(text)), steps))
    scores = earlier | scores_of(analysis := analysis_of(text, earlier=earlier))
    assert (analysis.coverage.status, scores.covered, len(events_of(scores))) == ("ok", len(text), 1)


def test_the_full_network_sees_only_candidates_and_neither_a_frozen_picture_twice():
    scores_of(analysis_of("." * 350 + "p" * 70 + "." * 280, model=(model := Reading())))
    assert (model.screener.seen, model.seen) == (101, 10 + 6)
    scores = scores_of(analysis_of("." * 350 + "p" * 350, model=(model := Reading()), frozen=True))
    assert (model.screener.seen, model.seen, len(events_of(scores))) == (2, 1, 1)


def test_a_faint_glimpse_is_a_candidate_and_a_faint_stretch_only_where_it_begins():
    scores = scores_of(analysis_of("." * 30 + "g" * 30))
    assert scores.number[~scores.screened].tolist() == [35]


def test_faint_candidates_flag_nothing_until_the_second_look_confirms_them():
    text = "." * 30 + "f" * 30 + "." * 30
    scores = scores_of(analysis_of(text))
    assert (unconfirmed(scores, SMALL, 0.8), events_of(scores, threshold=0.1)) == ([], [])
    faint = unconfirmed(scores, SMALL, 0.1)
    assert faint == [35, 42, 49, 56]
    scores |= scores_of(analysis_of(text).second_look(faint))
    assert (unconfirmed(scores, SMALL, 0.1), events_of(scores, threshold=0.1)) == ([], [set(range(35, 57))])


def test_a_gpu_scores_every_frame_and_screening_takes_over_if_it_fails():
    model = Reading()
    model.device = torch.device("meta")
    steps = iter(analysis := analysis_of("." * 200, model=model))
    on_gpu = scores_of(islice(filter(None, steps), 3))
    model.device = torch.device("cpu")
    scores = on_gpu | scores_of(steps)
    assert (on_gpu.number.tolist(), on_gpu.screened.any()) == (list(range(12)), False)
    assert (analysis.coverage.status, scores.covered, len(scores) < 50) == ("ok", 200, True)


@pytest.mark.parametrize("hardware", ["cuda", "videotoolbox"])
def test_frames_are_the_same_whether_or_not_the_hardware_can_decode(tmp_path, hardware):
    with examine(numbered_video(tmp_path / "a.mp4", 30)).open() as source:
        source.accelerate(hardware)
        assert [number_in(frame.picture) for frame in source.frames(7)] == list(range(7, 30))


def test_the_real_networks_find_a_glimpse_and_the_outputs_say_how(glinet, tmp_path, plain_picture, polyp_pictures):
    video = write_video(tmp_path / "a.mp4", [plain_picture] * 31 + polyp_pictures[4:14] + [plain_picture] * 30)
    result = glinet(
        "analyze", video, "--device", "cpu", "--json", tmp_path / "a.json", "--study", tmp_path / "a.glinet"
    )
    (source,) = json.loads((tmp_path / "a.json").read_text())["sources"]
    (event,) = source["events"]
    assert 31 <= event["first_frame"] <= event["best_frame"] <= event["last_frame"] <= 40
    assert {frame["network"] for frame in source["frames"] if frame["flagged"]} == {"full"}
    assert (source["frames"][0]["network"], len(source["frames"]) < 20) == ("screening", True)
    glinet("report", tmp_path / "a.glinet", "--text", tmp_path / "a.txt")
    for text in (result.stdout, " ".join((tmp_path / "a.txt").read_text("utf-8").split())):
        assert f"sampled at least every 0.3 s: {len(source['frames'])} frames scored" in text
