import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glinet.field import Field, find_field
from glinet.prediction import Attention
from glinet.training.furniture import GUIDE_GREEN
from glinet_desktop.analysis.overlay import outlines
from recordings import mucosa, on_screen


@settings(max_examples=25)
@given(st.integers(110, 290), st.integers(0, 60), st.integers(260, 340), st.integers(240, 300))
def test_an_off_centre_octagon_is_found_beside_text(left, top, width, height):
    screen = on_screen(mucosa(width, height), left, top, 640, 360)
    assert find_field(screen) == pytest.approx((left, top, left + width, top + height), abs=5)


def test_a_scope_guide_and_a_small_inset_are_no_part_of_the_field():
    screen = on_screen(mucosa(380, 340), 240, 10, 640, 360)
    screen[220:, :240] = GUIDE_GREEN
    screen[40:110, 140:220] = mucosa(80, 70)
    assert find_field(screen) == pytest.approx((240, 10, 620, 350), abs=9)


def test_in_video_dark_lumen_at_the_edge_does_not_shrink_the_field():
    frames = [on_screen(mucosa(300, 300, seed), 300, 30, 640, 360) for seed in range(4)]
    frames[0][:, 480:] = 12
    assert find_field(frames[0]).right < 490
    assert find_field(*frames) == pytest.approx((300, 30, 600, 330), abs=5)


@pytest.mark.parametrize("picture", [np.zeros((90, 120, 3), np.uint8), mucosa(120, 90), mucosa(1, 1), mucosa(3000, 2)])
def test_without_a_border_the_field_is_the_whole_picture(picture):
    assert find_field(picture) == (0, 0, picture.shape[1], picture.shape[0])


@settings(max_examples=40)
@given(st.integers(0, 300), st.integers(0, 100), st.integers(200, 330), st.floats(0.2, 0.8), st.floats(0.2, 0.8))
def test_what_is_cut_out_goes_back_to_the_same_pixels(left, top, width, across, down):
    field = Field(left, top, left + width, top + 250)
    centre = field.pixel(across, down)
    mask = cv2.circle(np.zeros((360, 640), np.uint8), centre, 30, 255, -1)
    attention = Attention(field.cut(mask, 56), field, centre)
    rows, columns = np.nonzero(attention.on_picture(mask.shape) > 127)
    assert (columns.mean(), rows.mean()) == pytest.approx(centre, abs=0.5)
    (outline,) = outlines(attention)
    assert np.linalg.norm(outline - 0.5 - centre, axis=1) == pytest.approx(30, abs=2)


@pytest.mark.parametrize(("left", "top"), [(700, 20), (130, 170)])
def test_the_models_map_lands_on_the_bump_of_an_off_centre_field(predictor, polyp_pictures, left, top):
    field = polyp_pictures[8][10:530, 184:704]
    alone = predictor.predict([predictor.cut(field)])[0].attention
    screen = on_screen(field, left, top, 1280, 720)
    attention = predictor.predict([predictor.cut(screen)])[0].attention
    placed = attention.on_picture(screen.shape) > 127
    expected = np.zeros_like(placed)
    expected[top : top + 520, left : left + 520] = alone.on_picture(field.shape) > 127
    assert (placed & expected).sum() / (placed | expected).sum() > 0.8
    red, green, _ = screen[attention.peak[::-1]].astype(int)
    assert placed[attention.peak[::-1]]
    assert green / red < 0.62, "the bump is the only part of the demo that is this red"
