"""Selects words without a trained model, and compresses a sentence round them."""

from __future__ import annotations

from collections.abc import Sequence

from titlecore.headlining.fallback.selection import chances, factors
from titlecore.headlining.language_setup import Setup
from titlecore.headlining.layout import Layout
from titlecore.headlining.title_words import Headlines, Selection, Table, select, word_table
from titlecore.headlining.words import read_leads
from titlecore.headlining.writing.realisation import realise
from titlecore.records import Document


class Fallback:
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
