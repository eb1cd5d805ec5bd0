"""What a user would write: OpenCV's reader, a resize, and Swin-T in eager PyTorch, frame by frame.

It prints frames a second, without start-up: python benchmarks/baseline.py DEVICE [VIDEO]
"""

import os
import subprocess
import sys
import time


def baseline(device, *video):
    """In a process of its own, without the app's settings for threads."""
    environment = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    return float(subprocess.check_output([sys.executable, __file__, str(device), *video], env=environment))


def main(device, path=None):
    import cv2
    import numpy as np
    import timm
    import torch

    network, times = timm.create_model("swin_tiny_patch4_window7_224").eval().to(device), []
    video, picture = path and cv2.VideoCapture(path), np.full((576, 720, 3), 128, np.uint8)
    with torch.inference_mode():
        for _ in range(100 if device == "cpu" else 1000):
            tensor = torch.from_numpy(cv2.resize(video.read()[1] if video else picture, (224, 224))).to(device)
            network(tensor.permute(2, 0, 1)[None] / 255).argmax().item()
            times.append(time.perf_counter())
    print((len(times) - 5) / (times[-1] - times[4]))


if __name__ == "__main__":
    main(*sys.argv[1:])
