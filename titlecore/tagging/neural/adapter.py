"""The tuned part of an encoder, which is small, and is all that a model or the package has to store."""

from __future__ import annotations

import functools
import importlib.util
import os
from typing import Any, NamedTuple

import numpy as np

from titlecore.arrays import Arrays, joined, part
from titlecore.errors import UsageError
from titlecore.learning import feature_names
from titlecore.starter import ADAPTER_PATH

FORMAT = 1
DEFAULT_ENCODER = "google-bert/bert-base-chinese"
STORED = "adapter"  # Its name among a model's learned arrays.
TAGS = 4  # The head's first columns are the log odds of the CRF's tags. The logits of the kinds follow.
_PACKAGES = ("torch", "transformers", "safetensors")


class Adapter(NamedTuple):
    """`encoder` names the base model, of which `layers` are used. `fingerprint` is a hash of its weights.

    `weights` has the head, and the two low-rank factors of each tuned matrix.
    """

    encoder: str
    fingerprint: str
    layers: int
    weights: Arrays

    @classmethod
    def stored(cls, arrays: Arrays) -> Adapter:
        feature_names.check_format("adapter", int(arrays["format"][0]), (FORMAT,))
        encoder, fingerprint = (bytes(arrays[name]).decode() for name in ("encoder", "fingerprint"))
        return cls(encoder, fingerprint, int(arrays["layers"][0]), part(arrays, "weights"))

    def arrays(self) -> Arrays:
        return {
            "format": np.array([FORMAT]),
            "encoder": np.frombuffer(self.encoder.encode(), np.uint8),
            "fingerprint": np.frombuffer(self.fingerprint.encode(), np.uint8),
            "layers": np.array([self.layers]),
            **joined({"weights": self.weights}),
        }


def summary(arrays: Arrays) -> dict[str, Any]:
    adapter = Adapter.stored(arrays)
    return {"encoder": adapter.encoder, "layers": adapter.layers, "tokens_tuned_on": int(arrays["tokens"][0])}


@functools.cache
def shipped_adapter() -> Adapter:
    from safetensors.numpy import load_file

    return Adapter.stored(load_file(ADAPTER_PATH))


def check_installed() -> None:
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise UsageError(
            "the neural method needs PyTorch and Transformers; "
            'run `pip install ".[neural]"` in the folder of the project'
        )


def encoder_folder(name: str) -> str:
    """Where the encoder's files are, once the hub's are downloaded. No code or pickle is fetched."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    folder = name
    if not os.path.isdir(name):
        try:
            with disable_progress_bars():
                folder = snapshot_download(
                    name,
                    allow_patterns=["*.json", "*.txt", "*.model", "*.safetensors"],
                    ignore_patterns="*/*",
                )
        except (OSError, ValueError) as error:
            raise UsageError(
                f"the encoder {name} is no folder, and cannot be had from the Hugging Face hub "
                f"({str(error).strip().splitlines()[0]}); name a copy of it with --encoder DIR"
            ) from error
    if not any(each.endswith(".safetensors") for each in os.listdir(folder)):
        raise UsageError(f"the encoder {name} has no weights in safetensors, and no other kind is loaded")
    return folder
