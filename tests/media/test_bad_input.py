import faulthandler
import os
import socket
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image
from pydicom import uid

from glinet.errors import FileError
from glinet_desktop.media.discovery import discover, examine
from glinet_desktop.media.loader import open_source
from recordings import dicom, dicom_video, mucosa, numbered_video, save

ROUNDS = int(os.environ.get("GLINET_FUZZ_ROUNDS", "16"))
VIDEOS = {
    "a.mp4": {"muxing": {"movflags": "faststart"}},
    "a.mkv": {"codec": "libx265"},
    "a.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "a.wmv": {"codec": "wmv2"},
    "a.mpg": {"codec": "mpeg2video", "options": {"flags": "+ildct+ilme", "bf": "2"}},
    "a.ts": {},
}
SYNTAXES = {"rle": uid.RLELossless, "ls": uid.JPEGLSLossless, "j2k": uid.JPEG2000Lossless, "raw": None}


def sound_file(path):
    if path.name in VIDEOS:
        return numbered_video(path, 40, **VIDEOS[path.name])
    if path.stem == "video":
        return dicom_video(path, numbered_video(path, 40, format="mpegts").read_bytes())
    if path.stem in SYNTAXES:
        dataset = dicom(np.stack([mucosa(48, 40)] * 2), PatientName="Doe^Jane", StudyDate="20240201", FrameTime=40)
        if SYNTAXES[path.stem]:
            dataset.compress(SYNTAXES[path.stem])
        return save(dataset, path)
    Image.fromarray(mucosa(48, 40)).save(path)
    return path


@pytest.mark.parametrize(
    "name", [*VIDEOS, *(f"{stem}.dcm" for stem in (*SYNTAXES, "video")), "a.jpg", "a.png", "a.bmp", "a.tiff", "a.webp"]
)
def test_truncated_and_bit_flipped_files_open_or_fail_with_a_message(tmp_path, name):
    sound, rng = sound_file(tmp_path / name).read_bytes(), np.random.default_rng(list(name.encode()))
    for number in range(ROUNDS):
        damaged = np.frombuffer(sound, np.uint8)[: rng.integers(1, len(sound)) if number % 3 == 0 else None].copy()
        reach = min(len(damaged), 900) if number % 2 else len(damaged)  # headers break in the most ways
        damaged[rng.integers(reach, size=number % 7)] ^= np.uint8(1 << number % 8)
        path = tmp_path / f"{number}-{name}"
        path.write_bytes(damaged.tobytes())
        faulthandler.dump_traceback_later(60, exit=True)
        message = path.name
        try:
            with examine(path).open() as source:
                for frame in source.frames():
                    with suppress(FileError):
                        assert frame.picture.shape == (source.height, source.width, 3)
                for index in rng.integers(max(len(source.times), 1), size=4).tolist():
                    assert source.frame(index).index == index
        except FileError as error:
            message = str(error)
        finally:
            faulthandler.cancel_dump_traceback_later()
        assert path.name in message


def test_each_bad_file_fails_alone_with_its_cause(tmp_path):
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "noise.jpg").write_bytes(bytes(range(7, 250)))
    (tmp_path / "gone.png").symlink_to(tmp_path / "nowhere")
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.mp4")
    sound_file(tmp_path / "sound.png")
    found = {item.path.name: getattr(item, "cause", "opens") for item in discover([tmp_path])}
    assert found == {
        "empty.mp4": "is empty",
        "gone.png": "No such file or directory",
        "noise.jpg": "is damaged, or in a format that is not supported",
        "pipe.mp4": "is not a regular file",
        "sound.png": "opens",
    }


def test_a_file_that_vanished_or_was_replaced_is_not_shown(tmp_path):
    file = examine(sound_file(tmp_path / "a.png"))
    Image.fromarray(mucosa(48, 40, seed=1)).save(file.path)
    with pytest.raises(FileError, match=r"a\.png: has been changed or replaced"):
        file.open()
    file.path.unlink()
    with pytest.raises(FileError, match=r"a\.png: No such file"):
        file.open()


@pytest.mark.parametrize("in_dicom", [False, True])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile a.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{folder}/a.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch, playlist, in_dicom):
    monkeypatch.chdir(tmp_path)
    sound_file(tmp_path / "a.ts")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        path = tmp_path / "list.mp4"
        path.write_text(playlist.format(folder=tmp_path, port=listener.getsockname()[1]))
        with pytest.raises(FileError, match=r"list\.mp4: is damaged"):
            open_source(dicom_video(path, path.read_bytes()) if in_dicom else path)
        with pytest.raises(BlockingIOError):
            listener.accept()
