"""For launchers that take a module, such as `torchrun -m glinet_desktop train …`."""

from glinet_desktop.cli import app

app(prog_name="glinet")
