from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from glinet.prediction import Judgement, View
from glinet_desktop.analysis.events import GAP, find_events
from glinet_desktop.analysis.results import FrameScore
from glinet_desktop.analysis.scores import Scores

FRAMES = {
    ".": ("polyp", 0.1, View.USABLE),
    "p": ("polyp", 0.8, View.USABLE),
    "P": ("polyp", 0.95, View.USABLE),
    "c": ("colitis", 0.8, View.USABLE),
    "b": ("polyp", 0.99, View.POOR),
}


def scores(text, rate=25):
    return [FrameScore(number, number / rate, Judgement({}, *FRAMES[kind], 1.0, 0)) for number, kind in enumerate(text)]


def grouped(frames, rate=25):
    columns = Scores.of(frames)
    return find_events(columns, columns.flags(0.5), 1 / rate)


def events(text, rate=25):
    return [(e.label, e.first, e.last, e.minor) for e in grouped(scores(text, rate), rate)]


def test_a_gap_of_two_seconds_starts_a_new_event():
    assert events("p" * 10 + "." * 48 + "p" * 10) == [("polyp", 0, 67, False)]
    assert events("p" * 10 + "." * 50 + "p" * 10) == [("polyp", 0, 9, False), ("polyp", 60, 69, False)]


def test_a_change_of_class_starts_a_new_event_but_a_flicker_does_not_cut_one_in_two():
    assert [label for label, *_ in events("p" * 10 + "c" * 10 + "p" * 10)] == ["polyp", "colitis", "polyp"]
    assert events("p" * 10 + "c" + "p" * 10) == [("polyp", 0, 20, False), ("colitis", 10, 10, True)]


def test_brief_and_poor_view_events_rank_lower_but_stay():
    assert events("p" * 6) == [("polyp", 0, 5, True)]
    assert events("p" * 7) == [("polyp", 0, 6, False)]
    assert events("p" * 12, rate=60) == [("polyp", 0, 11, True)]
    assert events("b" * 30) == [("polyp", 0, 29, True)]


def test_the_best_frame_is_the_most_suspicious_with_a_usable_view():
    (event,) = grouped(scores("ppbbpPpp"))
    assert (event.best, event.suspicion) == (5, 0.95)


def test_of_the_most_suspicious_frames_the_sharpest_is_best():
    looks = (0.99, 1.0), (0.97, 3.0), (0.98, 2.0), (0.9, 9.0)
    frames = [
        FrameScore(n, n / 25, Judgement({}, "polyp", s, View.USABLE, sharp, 0)) for n, (s, sharp) in enumerate(looks)
    ]
    assert [event.best for event in grouped(frames)] == [1]


def test_a_still_or_a_frame_of_a_slow_series_is_never_minor():
    assert events("b", rate=1e-9) == events("p", rate=2) == [("polyp", 0, 0, False)]


@given(st.lists(st.tuples(st.sampled_from(list(FRAMES)), st.integers(1, 60)), max_size=12))
def test_every_flagged_frame_is_in_exactly_one_event_of_its_class(stretches):
    frames = scores("".join(kind * length for kind, length in stretches))
    found = grouped(frames)
    flagged = [frame for frame in frames if frame.judgement.suspicion >= 0.5]
    for frame in flagged:
        assert sum(e.first <= frame.number <= e.last and e.label == frame.judgement.lesion for e in found) == 1
    for event in found:
        times = [f.time for f in flagged if event.first <= f.number <= event.last and f.judgement.lesion == event.label]
        assert frames[event.best] in flagged
        assert all(later - earlier < GAP for earlier, later in pairwise(times))
