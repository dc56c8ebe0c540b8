"""A linear layer in 8-bit integers, which a processor runs about three times as fast as one in float32."""

import torch
from torch import Tensor, nn

_WEIGHT_STEPS = 63  # With more, sums overflow on processors that lack VNNI.
_INPUT_STEPS, _ZERO = 127, 128
_ROWS = 8  # oneDNN keeps machine code for each number of rows that it meets, so those are rounded up.


class QuantisedLinear(nn.Module):
    """Each token has a scale of its own and the sums are exact, so no token depends on the rest of its batch.

    PyTorch's dynamic quantisation has one scale for the whole batch.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weights = linear.weight.data
        self._scales = weights.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_STEPS
        self._zeros = torch.zeros(len(weights), dtype=torch.int64)
        self._bias = torch.zeros(len(weights)) if linear.bias is None else linear.bias.data.clone()
        steps = (weights / self._scales[:, None]).round().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(steps, None)

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.flatten(0, -2)
        scales = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _INPUT_STEPS
        steps = (rows / scales).add_(_ZERO + 0.5).to(torch.int32).to(torch.uint8)
        steps = nn.functional.pad(steps, (0, 0, 0, -len(rows) % _ROWS))
        sums = torch.ops.onednn.qlinear_pointwise(
            steps,
            1.0,
            _ZERO,
            self._packed,
            self._scales,
            self._zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return sums[: len(rows)].mul_(scales).add_(self._bias).unflatten(0, inputs.shape[:-1])


def is_available() -> bool:
    return bool(torch.backends.mkldnn.is_available() and torch.cpu.get_capabilities().get("avx2"))
