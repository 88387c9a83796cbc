"""A linear layer over tokens that reaches the processor's full speed."""

from contextlib import AbstractContextManager

import torch
from torch import Tensor, nn
from torch.nn import functional

# torch's BLAS uses only half of AMD's AVX-512, and oneDNN all. Without it, oneDNN's set-up for each shape is a loss.
PREFERS_ONEDNN = torch.backends.cpu.get_cpu_capability() == "AVX512"
FEWEST_TOKENS = 24  # with fewer, laying the weights out for oneDNN takes longer than the product


def dense(tokens: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Where oneDNN is faster, it runs as a 1 x 1 convolution, which torch hands to that library."""
    outputs, inputs = weight.shape
    if not PREFERS_ONEDNN or tokens.device.type != "cpu" or tokens.numel() < FEWEST_TOKENS * inputs:
        return functional.linear(tokens, weight, bias)
    image = tokens.reshape(1, -1, 1, inputs).permute(0, 3, 1, 2)
    # The dilation changes nothing, but without it torch goes back to its BLAS when it has one thread.
    mixed = functional.conv2d(image, weight[:, :, None, None], bias, dilation=(1, 2))
    return mixed.permute(0, 2, 3, 1).reshape(*tokens.shape[:-1], outputs)


def onednn_if_faster() -> AbstractContextManager[None]:
    """oneDNN caches something for each tensor shape. Where shapes keep changing, that fragments the heap."""
    return torch.backends.mkldnn.flags(enabled=PREFERS_ONEDNN, deterministic=None, allow_tf32=None)


class Dense(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return dense(input, self.weight, self.bias)


class TokenConvolution(nn.Conv1d):
    """Over (batch, time, channels), three frames wide. As one product it takes half the time of torch's own."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__(inputs, outputs, 3, stride, padding=1)

    def forward(self, input: Tensor) -> Tensor:
        padded = functional.pad(input, (0, 0, 1, 1))
        neighbours = [padded[:, shift : shift + input.shape[1] : self.stride[0]] for shift in range(3)]
        return dense(torch.cat(neighbours, dim=2), self.weight.mT.flatten(1), self.bias)
