"""Runs a tuned encoder over texts of any length."""

import hashlib
import itertools
import threading
import weakref
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from titlecore.kernels.jit import Array
from titlecore.memory import release_freed
from titlecore.tagging.neural import quantised
from titlecore.tagging.neural.adapter import Adapter
from titlecore.tagging.neural.encoder import Encoder, LowRank, device, modules_of
from titlecore.tagging.neural.tokens import Tokenized, tokenize

# In tokens. Each token is read in a window where it has half the overlap on each side.
WINDOW, OVERLAP = 126, 40
_BATCH = {"cpu": 512, "cuda": 16_384}  # Tokens.


class Window(NamedTuple):
    """Tokens `start:end` of a text. It gives the logits of those from `first` up to `last`."""

    text: int
    start: int
    end: int
    first: int
    last: int


def windows(text: int, size: int) -> list[Window]:
    """As few as cover a text of so many tokens, all of one length."""
    count = max(1, -(-(size - OVERLAP) // (WINDOW - OVERLAP)))
    length = -(-(size + (count - 1) * OVERLAP) // count)
    starts = [round(i * (size - length) / max(count - 1, 1)) for i in range(count)]
    cuts = [0, *((start + length + after) // 2 for start, after in itertools.pairwise(starts)), size]
    return [Window(text, start, start + length, *cuts[i : i + 2]) for i, start in enumerate(starts) if size]


class Inference:
    """Get one from `loaded`."""

    def __init__(self, name: str, adapter: Adapter) -> None:
        self._encoder, self._lock = Encoder(name, adapter).requires_grad_(False), threading.Lock()
        layers, quantises = self._encoder.model.encoder, device().type == "cpu" and quantised.is_available()
        for path, tuned in modules_of(layers, LowRank):
            layers.set_submodule(path, tuned.merged())
        for path, linear in modules_of(layers, torch.nn.Linear) if quantises else ():
            layers.set_submodule(path, quantised.QuantisedLinear(linear))
        release_freed()
        for weights in self._encoder.parameters():  # Copies let go of the mapped file, with all its layers.
            weights.data = weights.data.to(device(), copy=True)
        self._encoder.to(device())

    def read(self, folded: Sequence[str]) -> tuple[list[Tokenized], list[Array]]:
        """Each text's tokens, and a row of logits for each token.

        Windows are sorted by length, and a batch has only one length. So none is padded.
        """
        with self._lock, torch.inference_mode():
            texts = tokenize(self._encoder.tokenizer, folded)
            logits = [
                np.empty((len(each.ids), self._encoder.head.out_features), np.float32) for each in texts
            ]
            todo = (window for i, each in enumerate(texts) for window in windows(i, len(each.ids)))
            for length, group in itertools.groupby(sorted(todo, key=_length), _length):
                while batch := list(itertools.islice(group, _BATCH[device().type] // (length + 2))):
                    ids = np.array([texts[each.text].ids[each.start : each.end] for each in batch])
                    for (text, start, _, first, last), rows in zip(batch, self._logits(ids), strict=True):
                        logits[text][first:last] = rows[first - start : last - start]
        return texts, logits

    def _logits(self, ids: Array) -> Array:
        tokenizer = self._encoder.tokenizer
        ids = np.pad(ids, ((0, 0), (1, 1)), constant_values=(tokenizer.cls_token_id, tokenizer.sep_token_id))
        states = self._encoder.model(input_ids=torch.from_numpy(ids).to(device())).last_hidden_state
        # In float32, a product's rounding would depend on the size of the batch.
        head = self._encoder.head
        logits = torch.nn.functional.linear(
            states[:, 1:-1].double(), head.weight.double(), head.bias.double()
        )
        return np.asarray(logits.float().cpu())


def _length(window: Window) -> int:
    return window.end - window.start


_loading = threading.Lock()
_loaded: weakref.WeakValueDictionary[tuple[str, bytes], Inference] = weakref.WeakValueDictionary()


def loaded(name: str, adapter: Adapter) -> Inference:
    """A process holds one copy of the weights, however many taggers and threads use them."""
    content = hashlib.sha256(b"".join(adapter.weights[each].tobytes() for each in sorted(adapter.weights)))
    with _loading:
        if (found := _loaded.get((name, content.digest()))) is None:
            found = _loaded[name, content.digest()] = Inference(name, adapter)
            release_freed()
        return found
