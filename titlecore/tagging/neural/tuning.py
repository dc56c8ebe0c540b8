"""Tunes an encoder on a stream of examples, by the likelihood of the same two-state chain as the CRF's."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from titlecore.kernels.jit import Array
from titlecore.tagging.learned import crf
from titlecore.tagging.learned.tagged_text import OUTSIDE
from titlecore.tagging.neural.adapter import TAGS
from titlecore.tagging.neural.encoder import Encoder, device
from titlecore.tagging.neural.examples import Example
from titlecore.tagging.neural.tokens import Tokenized, tokenize
from titlecore.text.segmenter import Segmenter
from titlecore.works.kinds import NO_KIND

FIRST_RATE, RESUMED_RATE = 8e-4, 2e-4
_BATCH = 640  # Tokens.
_LONGEST = 254  # A list of short titles grows when others are swapped in.
_SORTED = 1500  # So many examples are sorted by length together, so that a batch needs little padding.
_WARM_UP = 0.03
_KIND_WEIGHT = 0.4
_LARGEST_GRADIENT = 1.0


class _Line(NamedTuple):
    """For each token: its tag, and the kind of its title with a weight that sums to 1 over that title."""

    ids: Array
    tags: Array
    kinds: Array
    weights: Array


def _line(example: Example, tokens: Tokenized) -> _Line:
    ids, starts, ends = tokens
    letters = example.tagged.tags
    known = [not letters[start:end].strip(OUTSIDE) for start, end in zip(starts, ends, strict=True)]
    tags, kinds = np.where(known, crf.OUTSIDE, crf.UNKNOWN), np.full(len(ids), NO_KIND)
    weights = np.zeros(len(ids), np.float32)
    for start, end, kind in example.titles():
        first, last = np.searchsorted(starts, start), np.searchsorted(ends, end, "right") - 1
        if first <= last and starts[first] == start and ends[last] == end:
            tags[first : last + 1], kinds[first : last + 1] = crf.MIDDLE, kind
            tags[first], tags[last] = crf.BEGIN, crf.END if last > first else crf.SINGLE
            weights[first : last + 1] = 1 / (last + 1 - first)
    return _Line(ids, tags, kinds, weights)


def _batches(encoder: Encoder, examples: Iterator[Example], segmenter: Segmenter) -> Iterator[list[_Line]]:
    random = Random(0)
    while chosen := list(itertools.islice(examples, _SORTED)):
        texts = segmenter.fold([each.tagged.text for each in chosen]).decode()
        lines = map(_line, chosen, tokenize(encoder.tokenizer, texts))
        batches: list[list[_Line]] = [[]]
        for line in sorted(
            (each for each in lines if len(each.ids) <= _LONGEST), key=lambda line: len(line.ids)
        ):
            if (len(batches[-1]) + 1) * (len(line.ids) + 2) > _BATCH and batches[-1]:
                batches.append([])
            batches[-1].append(line)
        yield from random.sample(batches, len(batches))


def _loss(encoder: Encoder, lines: Sequence[_Line]) -> tuple[torch.Tensor, float]:
    """A sum whose gradient is that of the negative log likelihood, and the mean error of the tags."""
    tokenizer, shape = encoder.tokenizer, (len(lines), max(len(line.ids) for line in lines) + 2)
    ids, tags = np.full(shape, tokenizer.pad_token_id), np.full(shape, crf.UNKNOWN)
    kinds, weights = np.full(shape, NO_KIND), np.zeros(shape, np.float32)
    places, sizes = np.arange(shape[1]), np.array([[len(line.ids)] for line in lines])
    inside = (places > 0) & (places <= sizes)
    ids[:, 0], ids[places == sizes + 1] = tokenizer.cls_token_id, tokenizer.sep_token_id
    for padded, column in zip((ids, tags, kinds, weights), zip(*lines, strict=True), strict=True):
        padded[inside] = np.concatenate(column)

    def tensor(array: Array) -> torch.Tensor:
        return torch.from_numpy(array).to(device())

    with torch.autocast(device().type, torch.bfloat16, enabled=_has_bfloat16()):
        logits = encoder(tensor(ids), tensor(places <= sizes + 1)).float().flatten(0, 1)
    odds, tags = logits[:, :TAGS], tags.reshape(-1, 1)
    marginals = crf.smoothed(odds.detach().cpu().numpy(), ~inside.ravel(), marginal=True)
    errors = (marginals - (tags == np.arange(TAGS))) * (tags != crf.UNKNOWN)
    of_kinds = torch.nn.functional.cross_entropy(
        logits[:, TAGS:], tensor(kinds.ravel()), ignore_index=NO_KIND, reduction="none"
    )
    total = (odds * tensor(errors)).sum() + _KIND_WEIGHT * of_kinds @ tensor(weights.ravel())
    return total / _BATCH, float(np.abs(errors).sum() / max(inside.sum(), 1))


def _has_bfloat16() -> bool:
    """Where the processor lacks it, it is slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class Tuner:
    """`state_dict` and `load_state_dict` make and resume a checkpoint. `tokens` counts those learned from."""

    def __init__(self, encoder: Encoder, rate: float) -> None:
        self._encoder, self._rate, self.tokens = encoder.to(device()), rate, 0
        for weights in encoder.model.encoder.parameters() if _has_bfloat16() else ():
            if not weights.requires_grad and weights.ndim > 1:
                weights.data = weights.data.bfloat16()
        self.optimizer = torch.optim.AdamW(encoder.tuned().values(), rate, (0.9, 0.98), fused=True)

    def run(
        self, examples: Iterator[Example], segmenter: Segmenter, progress: Callable[[], float]
    ) -> Iterator[float]:
        """Yields each step's error, until `progress` reaches 1. It skips the `tokens` that are learned."""
        skipped, due = 0, self.tokens
        for lines in _batches(self._encoder, examples, segmenter):
            size = sum(len(line.ids) for line in lines)
            if (skipped := skipped + size) <= due:
                continue
            if (done := progress()) >= 1:
                return
            self.optimizer.param_groups[0]["lr"] = self._rate * min(0.05 + done / _WARM_UP, 1 - done)
            loss, error = _loss(self._encoder, lines)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._encoder.tuned().values(), _LARGEST_GRADIENT)
            self.optimizer.step()
            self.optimizer.zero_grad()
            self.tokens += size
            yield error
