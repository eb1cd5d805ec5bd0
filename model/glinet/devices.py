"""Where the network runs, and at what precision."""

import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache

import numpy as np
import torch

from glinet.errors import GlinetError


def choose_device(name: str | None = None) -> torch.device:
    """The named device, else CUDA if present, else Apple's GPU, else the CPU."""
    driver_complaint()
    present = [f"cuda:{index}" for index in range(torch.cuda.device_count() if torch.cuda.is_available() else 0)]
    present += ["mps", "cpu"] if torch.backends.mps.is_available() else ["cpu"]
    wanted = (name or "auto").lower()
    chosen = {"auto": present[0], "cuda": "cuda:0"}.get(wanted, wanted)
    if chosen not in present:
        raise GlinetError(f"There is no device '{name}' on this computer. It has: {', '.join(present)}.")
    return torch.device(chosen)


@cache
def driver_complaint() -> str:
    """What torch has against an installed NVIDIA driver. It says so only the first time that it looks."""
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        is_available = torch.cuda.is_available()
    return "" if is_available else next((str(c.message) for c in complaints if "CUDA" in str(c.message)), "")


def upload(array: np.ndarray, device: torch.device) -> torch.Tensor:
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor.to(device)


@cache
def halves() -> ThreadPoolExecutor:
    """Two threads with half the cores each. Two pictures side by side are quicker than one after the other on all."""
    count, started = torch.get_num_threads(), threading.Barrier(2)

    def take_half(_: int) -> None:
        torch.get_num_threads()  # the first call in a thread would undo the next line
        torch.set_num_threads(max(count // 2, 1))
        started.wait()

    list((pool := ThreadPoolExecutor(2, "network")).map(take_half, range(2)))
    torch.set_num_threads(count)  # for threads yet to start
    return pool


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else "CPU"


def needs_loss_scaling(device: torch.device) -> bool:
    """Older GPUs have only float16, in which small gradients vanish."""
    return device.type == "cuda" and not torch.cuda.is_bf16_supported(including_emulation=False)


def mixed_precision(device: torch.device, *, training: bool = True) -> AbstractContextManager[object]:
    """Compute in 16 bits where the hardware does so natively; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.autocast("cuda", torch.bfloat16 if training and not needs_loss_scaling(device) else torch.float16)
    return torch.autocast("cpu", torch.bfloat16, device.type == "cpu" and torch.cpu._is_avx512_bf16_supported())
