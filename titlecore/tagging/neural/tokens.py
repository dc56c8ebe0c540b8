"""Text as an encoder takes it: tokens, each with the offsets of its characters."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.tagging.languages import CHINESE

# Every change keeps the offsets. Chinese vocabularies know wide punctuation best, and lack “”, — and ….
_KNOWN_FORMS = str.maketrans(
    {
        **dict(zip(",;:!?()—–…⋯", "，；：！？（）--..", strict=True)),
        **{mark: "《》"[side] for pair in CHINESE.marks.titles for side, mark in enumerate(pair)},
        **{
            mark: "「」"[side]
            for pair in CHINESE.marks.quotations
            for side, mark in enumerate(pair)
            if pair[0] != pair[1]
        },
    }
)
# A tokenizer drops spaces, though between Chinese words they stand for punctuation.
_GAP = re.compile(r"(?<=[\u3400-\u9fff])\s(?=\s*\w)|(?<=[\w])\s(?=[\u3400-\u9fff])")
# It would also drop these, which may stand for rare characters at the edge of a title.
_UNKNOWN = re.compile("[\ud800-\uf8ff\ufffd\U000f0000-\U0010ffff]")


class Tokenized(NamedTuple):
    """Token `i` of one text stands for its characters `starts[i]:ends[i]`."""

    ids: Array
    starts: Array
    ends: Array


def tokenize(tokenizer: Any, folded: Sequence[str]) -> list[Tokenized]:
    if not folded:
        return []
    texts = [_GAP.sub("|", _UNKNOWN.sub("\U00020000", text)).translate(_KNOWN_FORMS) for text in folded]
    found = tokenizer(
        texts, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True, verbose=False
    )
    return [
        Tokenized(np.array(ids, np.int64), *np.array(offsets, np.int64).reshape(-1, 2).T)
        for ids, offsets in zip(found["input_ids"], found["offset_mapping"], strict=True)
    ]
