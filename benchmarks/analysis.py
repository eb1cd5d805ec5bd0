"""Video analysis, beside the baseline and the decode-only limit: python benchmarks/analysis.py DATA WORK

DATA holds the clips in `video`, and the labelled sets. The videos (2 GB) and what `--every-frame` found are kept in
WORK. Name some of `speed`, `window`, `lesions` and `length` to run only those. It reads peak memory as Linux gives it.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import av

import network
from baseline import baseline
from procedures import RATE, SIZES, procedure, spliced

_PEAK_MEMORY = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, capture_output=True); "
_PEAK_MEMORY += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"


def analyze(path, *options):
    """The whole process: its seconds, its peak memory in MB, and the source's JSON."""
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("glinet"), "analyze", path, "--json", out := Path(folder, "out")]
        start = time.perf_counter()
        memory = subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, *command, *options])
        return time.perf_counter() - start, int(memory) / 1000, json.loads(out.read_text())["sources"][0]


def decode_only(path):
    with av.open(path) as source:
        source.streams.video[0].codec_context.thread_type, start = "AUTO", time.perf_counter()
        return sum(1 for _ in islice(source.decode(video=0), 2000)) / (time.perf_counter() - start)


def speed(data, work):
    device = network.main(data / "cvc-clinicdb")
    for size in SIZES:
        path = procedure(data / "video", work, size)
        (seconds, memory, source), plain, limit = analyze(path), baseline(device, path), decode_only(path)
        rate, full = source["frame_count"] / seconds, sum(f["network"] == "full" for f in source["frames"])
        print(f"{size}, {source['frame_count']} frames: baseline {plain:.1f}/s, decoding alone {limit / plain:.0f}×")
        print(f"  glinet analyze: {seconds:.1f} s, {rate / plain:.1f}×, {rate / RATE:.1f}× real time, {memory:.0f} MB")
        print(f"  {len(source['frames'])} frames scored, {full} by the full network; {len(source['events'])} events")


def window(data, work):
    script, path = Path(__file__).with_name("window.py"), procedure(data / "video", work, "1080p")
    subprocess.run([sys.executable, script, path, str(time.time())], check=True)


def lesions(data, work):
    (path, places), kept = spliced(data, work), work / "every-frame.json"
    if not kept.exists():
        kept.write_text(json.dumps(analyze(path, "--every-frame")[2]))
    found = {}
    for name, source in (("--every-frame", json.loads(kept.read_text())), ("default", analyze(path)[2])):
        events = [set(range(event["first_frame"], event["last_frame"] + 1)) for event in source["events"]]
        found[name] = {place for place in places if any(event.intersection(place[1]) for event in events)}
        false = sum(not any(event.intersection(frames) for _, frames in places) for event in events)
        kinds = sorted({kind for kind, _ in places})
        counts = (
            f"{kind} {sum(k == kind for k, _ in found[name])}/{sum(k == kind for k, _ in places)}" for kind in kinds
        )
        print(f"{name}: {len(found[name])} of {len(places)} lesions found ({', '.join(counts)}); {false} false events")
    print(f"  {len(found['default'] & found['--every-frame']) / len(found['--every-frame']):.1%} of --every-frame's")


def length(data, work):
    short, long = (analyze(procedure(data / "video", work, "576p", times)) for times in (1, 10))
    print(f"576p, ten times as long: {long[0] / short[0]:.1f}× the time, {long[1] / short[1]:.2f}× the memory", end="")
    print(f" ({long[1]:.0f} MB)")


if __name__ == "__main__":
    os.makedirs(sys.argv[2], exist_ok=True)
    for part in (speed, window, lesions, length):
        if part.__name__ in sys.argv[3:] or not sys.argv[3:]:
            part(*map(Path, sys.argv[1:3]))
            sys.stdout.flush()
