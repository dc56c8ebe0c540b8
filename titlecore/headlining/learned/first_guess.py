"""The chances that training starts from: title words come early and often, and are not common words.

Stored rankers correct these very numbers, so neither they nor `function_words.txt` may change.
"""

import functools
from importlib import resources

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.layout import Layout
from titlecore.headlining.tables import Counts
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array
from titlecore.text.keys import build_index, find_all, string_keys

_FEWEST_DOCUMENTS = 30  # With fewer counted, a word's length says more of its rarity than its count does.


def factors(words: SegmentedTexts, layout: Layout, counts: Counts | None) -> dict[str, Array]:
    """By type, each between 0 and 1. Their product is the word's chance."""
    firsts = words.firsts
    widths, shapes = (words.ends - words.starts)[firsts], layout.shapes[firsts]
    if counts and counts.documents >= _FEWEST_DOCUMENTS:
        rarity = np.log((counts.documents + 1) / (counts.words(words.type_keys).bodies + 0.5)) / 3
    else:
        han = np.where(widths > 1, 1.0, 0.6) * np.log(1e6 / (layout.listed + 1)).clip(0, 5) / 5
        spaced = np.where(shapes & marks.CAPITALS > 0, 1, (widths - 1.5) / 3.5)
        rarity = np.where(shapes & marks.IDEOGRAPH > 0, han, spaced)
        rarity[find_all(*_function_words(), words.type_keys) >= 0] = 0
    return {
        "position": 0.8 / (1 + layout.positions[firsts] / 30),
        "frequency": words.frequencies / (words.frequencies + 1.5),
        "rarity": rarity.clip(0.15, 1) * np.where(shapes & marks.NUMBER > 0, 0.5, 1),
    }


def chances(words: SegmentedTexts, layout: Layout) -> Array:
    return functools.reduce(np.multiply, factors(words, layout, None).values()).astype(np.float32)


@functools.cache
def _function_words() -> tuple[Array, Array]:
    keys = string_keys((resources.files(__package__) / "function_words.txt").read_text("utf-8").split())
    return build_index(keys), keys
