"""Chances without a trained model: title words come early and often, and are not common words."""

from collections.abc import Sequence

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.language_setup import Setup
from titlecore.headlining.layout import Layout
from titlecore.headlining.tables import Counts
from titlecore.headlining.title_words import Headlines, Selection, Table, select, word_table
from titlecore.headlining.words import SegmentedTexts, read_leads
from titlecore.headlining.writing.grammar.languages import function_words
from titlecore.headlining.writing.realisation import realise
from titlecore.kernels.jit import Array
from titlecore.records import Document

_FEWEST_DOCUMENTS = 30  # With fewer counted, a word's length says more of its rarity than its count does.


def factors(words: SegmentedTexts, layout: Layout, counts: Counts | None) -> dict[str, Array]:
    """By type, each between 0 and 1. Their product is the word's chance."""
    firsts = words.firsts
    widths, shapes = (words.ends - words.starts)[firsts], layout.shapes[firsts]
    if counts and counts.documents >= _FEWEST_DOCUMENTS:
        rarity = np.log((counts.documents + 1) / (counts.words(words.type_keys).bodies + 0.5)) / 3
    else:
        entries = layout.entries[firsts]
        listed = np.where(entries >= 0, words.segmenter.word_frequencies[entries], 0)
        han = np.where(widths > 1, 1.0, 0.6) * np.log(1e6 / (listed + 1)).clip(0, 5) / 5
        spaced = np.where(shapes & marks.CAPITALS > 0, 1, (widths - 1.5) / 3.5)
        rarity = np.where(shapes & marks.IDEOGRAPH > 0, han, spaced)
        rarity[function_words(words.type_keys)] = 0
    return {
        "position": 0.8 / (1 + layout.positions[firsts] / 30),
        "frequency": words.frequencies / (words.frequencies + 1.5),
        "rarity": rarity.clip(0.15, 1) * np.where(shapes & marks.NUMBER > 0, 0.5, 1),
    }


def chances(words: SegmentedTexts, layout: Layout, counts: Counts | None) -> Array:
    return np.prod(list(factors(words, layout, counts).values()), axis=0).astype(np.float32)


class Fallback:
    """Selects words by those chances, and compresses a sentence round them."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def write(self, documents: Sequence[Document]) -> tuple[Selection, list[Headlines]]:
        words = read_leads([document.text for document in documents], self.setup.segmenter)
        layout = Layout(words)
        scores = chances(words, layout, self.setup.counts)
        return select(words, scores, self.setup.size), realise(documents, words, layout, scores, self.setup)

    def explain(self, text: str) -> Table:
        words, counts = read_leads([text], self.setup.segmenter), self.setup.counts
        layout = Layout(words)
        columns = {"Score": chances(words, layout, counts)}
        columns |= {name.capitalize(): values for name, values in factors(words, layout, counts).items()}
        return word_table("Title words, by the product of three factors", words, columns, self.setup.size)
