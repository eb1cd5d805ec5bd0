"""The information exchange module (LEM): each branch hears the other."""

from torch import Tensor, nn


class Exchange(nn.Module):
    """Eq. 9: F'G = P + ReLU(FC(P) + FC(R)) and F'L = R + ReLU(conv(P) + conv(R)).

    The paper prints conv(R) twice, but its text has P flow to the local branch. On vectors, a
    convolution is a linear layer.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.prompt_to_global = nn.Linear(width, width)
        self.region_to_global = nn.Linear(width, width)
        self.prompt_to_local = nn.Linear(width, width)
        self.region_to_local = nn.Linear(width, width)

    def forward(self, prompt: Tensor, region: Tensor) -> tuple[Tensor, Tensor]:
        return (
            prompt + (self.prompt_to_global(prompt) + self.region_to_global(region)).relu(),
            region + (self.prompt_to_local(prompt) + self.region_to_local(region)).relu(),
        )
