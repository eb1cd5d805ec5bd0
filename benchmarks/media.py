"""Opening, stepping and jumping, through the real window: python benchmarks/media.py CLIP WORK

From a clip it builds, in WORK (10 GB), an hour of 1080p H.264, a 5 GB DICOM video and 5,000 stills,
and opens each in a process of its own, without the model. The baseline is bare PyAV in the same run.
It reads the peak memory as Linux gives it.
"""

import os
import re
import struct
import subprocess
import sys
import tempfile
import time
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median

import av
import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from glinet_desktop.media.container import Container
from glinet_desktop.media.dicom_header import read_header
from glinet_desktop.media.dicom_pixels import PixelData
from glinet_desktop.ui.main_window import MainWindow
from glinet_desktop.ui.theme import apply_theme

RATE, LOOP = 25, 250


def enlarged(clip):
    with av.open(clip) as source:
        frames = list(islice(source.decode(video=0), LOOP))
    return [
        av.VideoFrame.from_ndarray(f.to_ndarray(width=1920, height=1080, format="yuv420p"), "yuv420p") for f in frames
    ]


def write_loop(clip, path, format, seconds, megabits, keyframe_every):
    """Encode ten seconds, and repeat their packets."""
    short = path.with_suffix(".short.mp4")
    with av.open(short, "w") as out:
        options = {"preset": "veryfast", "b": f"{megabits}M", "g": str(keyframe_every), "sc_threshold": "0"}
        stream = out.add_stream("libx264", RATE, options, width=1920, height=1080)
        for number, frame in enumerate(islice(cycle(enlarged(clip)), LOOP)):
            frame.pts = number
            out.mux(stream.encode(frame))
        out.mux(stream.encode())
    with av.open(short) as source, av.open(path, "w", format) as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        for lap in range(seconds * RATE // LOOP):
            source.seek(0)
            for packet in (packet for packet in source.demux() if packet.size):
                shift = int(lap * LOOP / RATE / packet.time_base)
                packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                out.mux(packet)
    short.unlink()


def write_dicom(clip, path):
    stream = path.with_suffix(".ts")
    write_loop(clip, stream, "mpegts", 1700, 24, RATE)
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.MPEG4HP41F
    dataset.SOPClassUID, dataset.SOPInstanceUID = uid.VideoEndoscopicImageStorage, uid.generate_uid()
    dataset.save_as(path, enforce_file_format=True)
    with path.open("ab") as out, stream.open("rb") as video:
        out.write(struct.pack("<HH2sxxIHHI", 0x7FE0, 0x10, b"OB", 0xFFFFFFFF, 0xFFFE, 0xE000, 0))
        while fragment := video.read(1 << 26):
            out.write(struct.pack("<HHI", 0xFFFE, 0xE000, len(fragment)) + fragment)
        out.write(struct.pack("<HHI", 0xFFFE, 0xE0DD, 0))
    stream.unlink()


def write_stills(clip, folder):
    folder.mkdir()
    for number, frame in enumerate(enlarged(clip)[:50]):
        frame.to_image().save(folder / f"{number}.jpg", quality=90)
    for number in range(50, 5000):  # a different tail makes each a different file
        (folder / f"{number}.jpg").write_bytes((folder / f"{number % 50}.jpg").read_bytes() + b"%d" % number)


def milliseconds_until(condition, start):
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()  # paint
    return 1000 * (time.perf_counter() - start)


def bare_decode(path, index, keyframe_every):
    """Milliseconds for PyAV to decode from the keyframe to this frame, and convert it; the seek is not counted."""
    opener = PixelData(path, read_header(path)).open if path.suffix == ".dcm" else lambda: path.open("rb")
    with Container(path, opener) as container:
        stream = container.stream
        container.stream.container.seek(stream.start_time + int(index / RATE / stream.time_base), stream=stream)
        packets = container.packets()
        keyframe = next(packet for packet in packets if packet.is_keyframe)
        start = time.perf_counter()
        frames = container.decode(enumerate(chain([keyframe], packets)))
        next(islice(frames, index % keyframe_every, None))[1].to_ndarray(format="rgb24")
        return 1000 * (time.perf_counter() - start)


def measure_video(window, path, keyframe_every):
    screen, player = window.review.screen, window.review.screen.player
    start = time.perf_counter()
    window.opener.open([path])
    print(f"  first picture: {milliseconds_until(lambda: screen.decoded, start):.0f} ms")
    print(f"  all frames listed: {milliseconds_until(player.times.complete.is_set, start):.0f} ms, while playing")
    player.pause()
    rough, exact, steps = [], [], {1: [], -1: []}
    targets = np.random.default_rng(0).integers(500, len(player.times) - 500, 20).tolist()
    for index in targets:
        before, start = screen.decoded, time.perf_counter()
        player.seek(index)
        rough.append(milliseconds_until(lambda before=before: screen.decoded is not before, start))
        exact.append(milliseconds_until(lambda: player.has_arrived, start))
        for by in [-1] * 10 + [1] * 20:
            start = time.perf_counter()
            screen.step(by)
            steps[by].append(milliseconds_until(lambda: player.has_arrived, start))
    memory = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
    bare = [bare_decode(path, index, keyframe_every) for index in targets]
    print(f"  step forward, back (median): {median(steps[1]):.1f} ms, {median(steps[-1]):.1f} ms")
    print(f"  jump, some picture (median, worst): {median(rough):.0f} ms, {max(rough):.0f} ms")
    print(f"  jump, exact picture (mean): {np.mean(exact):.0f} ms, {sum(exact) / sum(bare):.2f} × bare decoding")
    print(f"  peak memory: {memory / 1000:.0f} MB")


def measure_stills(window, folder):
    arrived, start = [], time.perf_counter()
    window.workspace.thumbnails.arrived.connect(lambda: arrived.append(True))
    window.opener.open([folder])
    shown = milliseconds_until(lambda: len(arrived) >= 4, start)
    start = time.perf_counter()
    for path in folder.iterdir():
        path.read_bytes()
    reading = 1000 * (time.perf_counter() - start)
    print(f"  first four thumbnails: {shown:.0f} ms, {shown / reading:.1f} × reading the files")


def measure(path):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as os.environ["GLINET_HOME"]:
        apply_theme(QApplication([]))
        window = MainWindow(model=Path("no model"))
        window.show()
        if path.is_dir():
            measure_stills(window, path)
        else:
            measure_video(window, path, RATE if path.suffix == ".dcm" else 2 * RATE)
        window.close()


def main(clip, work):
    work.mkdir(exist_ok=True, parents=True)
    for name, write in {
        "hour.mp4": lambda clip, path: write_loop(clip, path, "mp4", 3600, 8, 2 * RATE),
        "video.dcm": write_dicom,
        "stills": write_stills,
    }.items():
        path = work / name
        if not path.exists():
            write(clip, path)
        size = sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
        print(f"{name}, {size / 1e9:.1f} GB", flush=True)
        subprocess.run([sys.executable, __file__, path], check=True)


if __name__ == "__main__":
    (measure if len(sys.argv) == 2 else main)(*map(Path, sys.argv[1:]))
