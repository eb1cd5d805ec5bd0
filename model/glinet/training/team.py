"""The processes that train together. There is one, unless torchrun or `accelerate launch` has started several."""

import os
import warnings
from contextlib import AbstractContextManager, nullcontext

from torch import nn

from glinet.devices import choose_device, device_name


class Team:
    def __init__(self, device: str | None = None) -> None:
        self.device, self.rank, self.size, self._accelerator = choose_device(device), 0, 1, None
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            from accelerate import Accelerator

            warnings.filterwarnings("ignore", "Grad strides")  # of 1×1 kernels, whose layout makes no difference
            self._accelerator = team = Accelerator(cpu=self.device.type != "cuda")
            self.device, self.rank, self.size = team.device, team.process_index, team.num_processes

    @property
    def name(self) -> str:
        return device_name(self.device) + (f", in {self.size} processes" if self.size > 1 else "")

    @property
    def is_first_here(self) -> bool:
        return not self._accelerator or self._accelerator.is_local_main_process

    def share(self, module: nn.Module) -> nn.Module:
        """The module, with its gradients averaged over all processes."""
        return self._accelerator.prepare(module) if self._accelerator else module

    def one_first(self) -> AbstractContextManager[object]:
        """On each machine, one process goes through the block before the others do."""
        return self._accelerator.local_main_process_first() if self._accelerator else nullcontext()

    def close(self) -> None:
        if self._accelerator:
            self._accelerator.end_training()
