import zlib
from fractions import Fraction
from itertools import accumulate

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom import uid

from glinet.errors import FileError
from glinet_desktop.media import video
from glinet_desktop.media.loader import open_source
from recordings import dicom_video, number_in, numbered, numbered_video, write_video

COUNT = 90
UNEVEN = list(accumulate(np.random.default_rng(0).choice([2, 4, 4, 11], COUNT - 1).tolist(), initial=500))
B_FRAMES = {"bf": "2", "b": "2M"}
INTERLACED = {"flags": "+ildct+ilme", "b": "4M"}
RECORDINGS = {
    "h264.mp4": {},
    "open-gop.mp4": {"options": {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0"}},
    "variable-rate.mp4": {"stamps": UNEVEN},
    "variable-rate.mkv": {"stamps": UNEVEN},
    "fragmented.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "hevc.mov": {"codec": "libx265"},
    "hevc-10-bit.mkv": {"codec": "libx265", "pix_fmt": "yuv420p10le"},
    "h264.avi": {"options": {"x264-params": "bframes=2:b-adapt=0:scenecut=0"}},
    "mpeg4.avi": {"codec": "mpeg4", "options": B_FRAMES},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "dv.avi": {"codec": "dvvideo", "size": (720, 576)},
    "raw.dv": {"codec": "dvvideo", "size": (720, 576)},
    "wmv2.wmv": {"codec": "wmv2"},
    "mpeg1.mpg": {"codec": "mpeg1video", "options": B_FRAMES},
    "mpeg2.vob": {"codec": "mpeg2video", "options": B_FRAMES | INTERLACED},
    "h264.mpg": {"format": "mpeg"},
    "mpeg2.ts": {"codec": "mpeg2video", "options": B_FRAMES},
    "h264.ts": {},
    "interlaced.m2ts": {"options": INTERLACED},
    "hevc.ts": {"codec": "libx265"},
    "raw.h264": {},
    "raw.hevc": {"codec": "libx265"},
}
IN_DICOM = {"mpeg2.ts": uid.MPEG2MPMLF, "h264.mp4": uid.MPEG4HP41F, "hevc.ts": uid.HEVCMP51}


@pytest.fixture(scope="module", params=[*RECORDINGS, *(f"{name}.dcm" for name in IN_DICOM)])
def recording(request, tmp_path_factory):
    """A numbered video without an extension, and its frames as read straight through."""
    name = request.param.removesuffix(".dcm")
    path = numbered_video(tmp_path_factory.mktemp("video") / name, COUNT, **RECORDINGS[name])
    if name != request.param:
        dicom_video(path, path.read_bytes(), IN_DICOM[name])
    path = path.rename(path.with_name("Aufnahme ö"))
    with open_source(path) as source:
        frames = [(f.index, f.time, number_in(f.picture), zlib.crc32(f.picture)) for f in source.frames()]
        assert source.times.complete.wait()
        assert source.times.damage is None
    return name, path, frames


def test_reading_straight_through_gives_every_frame_once_with_its_real_time(recording):
    name, _, frames = recording
    assert [(index, number) for index, _, number, _ in frames] == [(n, n) for n in range(COUNT)]
    expected = [(stamp - UNEVEN[0]) / 100 for stamp in UNEVEN] if "variable" in name else np.arange(COUNT) / 25
    assert [time for _, time, *_ in frames] == pytest.approx(expected, abs=0.002)


@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, COUNT - 1), st.lists(st.sampled_from([-1, -1, 1]), max_size=5)), min_size=3))
def test_any_order_of_seeks_and_steps_gives_the_very_same_pixels(recording, monkeypatch, moves):
    _, path, frames = recording
    monkeypatch.setattr(video, "_RECENT_BYTES", 100_000)  # or the whole of so small a video would be kept
    with open_source(path) as source:
        for target, steps in moves:
            for index in accumulate(steps, initial=target):
                frame = source.frame(index % COUNT)
                assert (frame.index, frame.time, number_in(frame.picture), zlib.crc32(frame.picture)) == frames[
                    index % COUNT
                ]
        assert [frame.index for frame in source.frames(moves[0][0])] == list(range(moves[0][0], COUNT))


@settings(max_examples=6)
@given(st.sets(st.integers(0, COUNT - 1), max_size=12), st.integers(0, COUNT - 1))
def test_a_selection_gives_the_very_same_pixels_and_leaves_no_holes(recording, chosen, afterwards):
    _, path, frames = recording
    with open_source(path) as source:
        read = [*source.select(sorted(chosen)), source.frame(afterwards)]
        assert [(f.index, zlib.crc32(f.picture)) for f in read] == [
            frames[n][::3] for n in (*sorted(chosen), afterwards)
        ]


def test_a_jump_decodes_from_a_keyframe_near_by_not_from_the_start(recording):
    with open_source(recording[1]) as source:
        source.times.complete.wait()
        assert next(source.approach(80)).index > 40


def test_a_title_in_any_encoding_does_no_harm(tmp_path):
    path = numbered_video(
        tmp_path / "a.avi", 5, prepare=lambda stream: stream.container.metadata.update(title="MXller")
    )
    path.write_bytes(path.read_bytes().replace(b"MXller", "Müller".encode("latin-1")))
    with open_source(path) as source:
        assert number_in(source.frame(3).picture) == 3


def test_a_frame_past_the_end_is_refused_with_the_range(tmp_path):
    with open_source(numbered_video(tmp_path / "a.mp4", 20)) as source, pytest.raises(FileError, match="0 to 19"):
        source.frame(20)


def test_timestamps_that_start_again_do_not_reorder_the_frames(tmp_path):
    parts = [write_video(tmp_path / "a.ts", [numbered(n) for n in range(s, s + 70)]).read_bytes() for s in (0, 70)]
    (tmp_path / "both.ts").write_bytes(b"".join(parts))
    with open_source(tmp_path / "both.ts") as source:
        assert [number_in(source.frame(index).picture) for index in (139, 3, 70, 69, 100)] == [139, 3, 70, 69, 100]
        assert source.times.seconds == pytest.approx(np.arange(140) / 25)


def test_a_stream_that_starts_mid_group_counts_from_its_first_whole_picture(tmp_path):
    path = numbered_video(tmp_path / "a.ts", COUNT, codec="mpeg2video", options=B_FRAMES)
    path.write_bytes(path.read_bytes()[188 * 150 :])
    with av.open(path) as container:
        straight = [number_in(frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]
    with open_source(path) as source:
        assert [number_in(source.frame(index).picture) for index in reversed(range(len(straight)))] == straight[::-1]
        assert len(source.times) == len(straight) < COUNT


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    path = numbered_video(tmp_path / "a.mp4", 60, stamps=list(range(-20, 220, 4)))
    with open_source(path) as source:
        assert [number_in(source.frame(index).picture) for index in (54, 0, 20)] == [59, 5, 25]
        assert (len(source.times), source.times.damage) == (55, None)


@pytest.mark.parametrize("name", ["a.mp4", "a.avi", "a.mkv", "a.ts", "a.dcm"])
def test_a_cut_recording_keeps_what_decodes_and_says_so(tmp_path, name):
    format = {"a.dcm": "mpegts"}.get(name)
    path = numbered_video(
        tmp_path / name, 200, format=format, muxing={"movflags": "faststart"} if name == "a.mp4" else {}
    )
    whole = (dicom_video(path, path.read_bytes()) if format else path).read_bytes()
    path.write_bytes(whole[: len(whole) // 2 + 1])
    with open_source(path) as source:
        numbers = [number_in(frame.picture) for frame in source.frames()]
        source.times.complete.wait()
        assert numbers[:70] == list(range(70))
        assert len(numbers) == pytest.approx(len(source.times), abs=1)
        assert source.times.damage == "the recording is cut off"


def test_an_mp4_cut_before_its_index_fails_with_that_cause(tmp_path):
    path = numbered_video(tmp_path / "a.mp4")
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(FileError, match=r"a\.mp4: .*cut off before its index"):
        open_source(path)


@pytest.mark.parametrize(
    ("height", "matrix", "tag", "full"),
    [(720, "ITU709", 2, False), (576, "ITU601", 2, False), (576, "ITU709", 1, False), (720, "ITU601", 6, True)],
    ids=["untagged HD", "untagged SD", "SD tagged 709", "full-range HD tagged 601"],
)
def test_colours_come_back_as_they_were(tmp_path, height, matrix, tag, full):
    picture = av.VideoFrame.from_ndarray(np.full((height, 64, 3), (200, 80, 70), np.uint8), "rgb24")
    planes = picture.reformat(format="yuv420p", dst_colorspace=matrix, dst_color_range=1 + full).to_ndarray()
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("libx264", 25, {"qp": "0"}, width=64, height=height)
        stream.codec_context.colorspace, stream.codec_context.color_range = tag, 1 + full
        container.mux([*stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")), *stream.encode()])
    with open_source(tmp_path / "a.mp4") as source:
        assert source.frame(0).picture[9, 9].tolist() == pytest.approx([200, 80, 70], abs=3)


@pytest.mark.parametrize("degrees", [0, 90, 180, -90])
def test_pixels_are_made_square_and_the_picture_upright(tmp_path, degrees):
    def prepare(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)
        stream.set_display_rotation(degrees)

    with open_source(numbered_video(tmp_path / "a.mp4", 12, prepare=prepare)) as source:
        picture = source.frame(11).picture
        assert picture.shape[:2] == (source.height, source.width) == ((240, 96) if degrees % 180 else (96, 240))
        assert number_in(np.rot90(picture, -degrees // 90)) == 11


def test_interlaced_motion_shows_no_combing(tmp_path):
    pictures = [np.full((96, 320, 3), 30, np.uint8) for _ in range(8)]
    for number, picture in enumerate(pictures):
        for field in (0, 1):
            picture[field::2, 32 * number + 16 * field :][:, :40] = 220
    with open_source(write_video(tmp_path / "a.ts", pictures, "mpeg2video", options=INTERLACED)) as source:
        shown = [frame.picture.astype(int) for frame in source.frames()]
    assert len(shown) == 8
    assert abs(np.diff(shown[4], axis=0)).mean() < 0.1 * abs(np.diff(pictures[4].astype(int), axis=0)).mean()


def test_size_and_pixel_format_may_change_mid_stream(tmp_path):
    with av.open(tmp_path / "a.avi", "w") as container:
        stream = container.add_stream("mjpeg", 25, width=160, height=96, pix_fmt="yuvj420p")
        for number in range(20):
            size, layout = ((160, 96), "yuvj420p") if number < 10 else ((320, 192), "yuvj444p")
            part = numbered_video(tmp_path / "part.avi", number + 1, size, codec="mjpeg", pix_fmt=layout)
            with av.open(part) as reader:
                packet = av.Packet([bytes(packet) for packet in reader.demux()][number])
            packet.stream, packet.pts, packet.dts, packet.time_base = stream, number, number, Fraction(1, 25)
            container.mux(packet)
    with open_source(tmp_path / "a.avi") as source:
        assert [(number_in(f.picture), f.picture.shape) for f in source.frames()] == [
            (n, (96, 160, 3)) for n in range(20)
        ]


def test_joined_parts_play_as_one(tmp_path):
    parts = [write_video(tmp_path / f"{s}.mp4", [numbered(n) for n in range(s, s + 30)]) for s in (0, 30, 60)]
    with open_source(parts) as source:
        assert source.times.seconds == pytest.approx(np.arange(90) / 25)
        assert [number_in(source.frame(index).picture) for index in (89, 30, 29, 0, 60)] == [89, 30, 29, 0, 60]
        assert [(frame.index, number_in(frame.picture)) for frame in source.frames(25)] == [
            (n, n) for n in range(25, 90)
        ]
    with pytest.raises(FileError, match="differ in size"):
        open_source([parts[0], numbered_video(tmp_path / "big.mp4", 5, (320, 192))])


@pytest.mark.parametrize("keyframe_every", ["5", "999"])
def test_samples_span_the_video_however_few_its_keyframes(tmp_path, keyframe_every):
    with open_source(
        numbered_video(tmp_path / "a.mp4", 120, options={"g": keyframe_every, "sc_threshold": "0"})
    ) as source:
        assert [number_in(picture) for picture in source.samples(4)] == pytest.approx([0, 30, 60, 90], abs=4)
