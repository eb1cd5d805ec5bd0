"""Long videos for the benchmarks, made from the three public clips and the test pictures."""

from itertools import cycle, islice

import av
import cv2
import numpy as np

from glinet.stills import read_still
from glinet.training.labels import read_labels

RATE, SPLICE = 25, 10
SIZES = {"1080p": (1920, 1080, 8), "576p": (720, 576, 3)}  # with megabits a second
_LESIONS = [("hyperkvasir", "polyp", 30), ("hyperkvasir", "colitis", 30), ("cvc-clinicdb", "polyp", 20)]
_LESIONS += [("polypgen", "polyp", 20), ("gastric-polyps", "polyp", 10)]
_POLYP_IN_VIEW = {"small-polyp.mp4": (30, 61, 120, 140, 160), "stalked-polyp.mpg": (20, 100, 180, 260, 340)}


def pictures_of(clip):
    with av.open(clip) as source:
        yield from (frame.to_ndarray(format="rgb24") for frame in source.decode(video=0))


def encode(path, pictures, size):
    if not path.exists():
        width, height, megabits = SIZES[size]
        with av.open(scratch := path.with_suffix(".part"), "w", "mp4") as out:
            options = {"preset": "veryfast", "b": f"{megabits}M", "g": str(2 * RATE)}
            stream = out.add_stream("libx264", RATE, options, width=width, height=height)
            stream.codec_context.colorspace = av.video.reformatter.Colorspace.ITU601  # as the frames are converted
            for picture in pictures:
                out.mux(stream.encode(av.VideoFrame.from_ndarray(cv2.resize(picture, (width, height)), "rgb24")))
            out.mux(stream.encode())
        scratch.rename(path)
    return path


def procedure(clips, work, size, times=1):
    """So many times 5 minutes and 5 seconds, of which 5% show a polyp. The parts' packets are repeated."""
    normal, small, stalked = (
        encode(work / f"{size}-{name.partition('.')[0]}.mp4", islice(pictures_of(clips / name), count), size)
        for name, count in (("normal-colon.mp4", None), ("small-polyp.mp4", None), ("stalked-polyp.mpg", 200))
    )
    path, shift, stream = work / f"{size}-{times}.mp4", 0, None
    with av.open(path, "w") as out:
        for part in [normal, small, normal, normal, stalked, normal] * times:
            with av.open(part) as source:
                stream = stream or out.add_stream_from_template(source.streams.video[0])
                for packet in (packet for packet in source.demux() if packet.size):
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    out.mux(packet)
                shift += source.streams.video[0].duration
    return path


def spliced(data, work):
    """Normal video with a lesion for 0.4 s after every 2 to 3 s. Returns it, and each lesion's kind and frames."""
    rng, lesions = np.random.default_rng(0), []
    for name, label, count in _LESIONS:
        images = [s.image for s in read_labels(data / name, print) if (s.split, s.label) == ("test", label)]
        lesions += [(label, [read_still(image)] * SPLICE) for image in rng.choice(images, count, replace=False)]
    for name, starts in _POLYP_IN_VIEW.items():
        clip = list(pictures_of(data / "video" / name))
        lesions += [("polyp clip", clip[start : start + SPLICE]) for start in starts]
    normal, pictures, places = cycle(pictures_of(data / "video" / "normal-colon.mp4")), [], []
    for place in rng.permutation(len(lesions)):
        pictures += islice(normal, rng.integers(52, 66))
        places.append((lesions[place][0], range(len(pictures), len(pictures) + SPLICE)))
        pictures += lesions[place][1]
    return encode(work / "spliced.mp4", [*pictures, *islice(normal, RATE)], "576p"), places
