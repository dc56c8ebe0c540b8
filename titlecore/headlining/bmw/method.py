"""The two phases together, without and with the Telugu study's word weight."""

from collections.abc import Sequence

from titlecore.headlining.bmw.ordering import order
from titlecore.headlining.bmw.selection import title_probability
from titlecore.headlining.language_setup import Setup
from titlecore.headlining.title_words import Headlines, Selection, Table, select, word_table
from titlecore.headlining.words import SegmentedTexts
from titlecore.kernels.jit import Array
from titlecore.records import Document


class Bmw:
    formula = "P(in the title | in the body)"

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    def weights(self, words: SegmentedTexts) -> Array | int:
        return 1

    def write(self, documents: Sequence[Document]) -> tuple[Selection, list[Headlines]]:
        words = SegmentedTexts([document.text for document in documents], self.setup.segmenter)
        scores = title_probability(self.setup.counts.words(words.type_keys), self.weights(words))
        selected = select(words, scores, self.setup.size)
        return selected, order(selected, self.setup.counts, self.setup.options)

    def explain(self, text: str) -> Table:
        words = SegmentedTexts([text], self.setup.segmenter)
        counts = self.setup.counts.words(words.type_keys)
        columns = {
            "Score": title_probability(counts, self.weights(words)),
            "Times in the text": words.frequencies,
            "Bodies with it": counts.titled.astype(int),
            "Their titles with it": counts.both.astype(int),
        }
        return word_table(f"Title words, by {self.formula}", words, columns, self.setup.size)


class BmwWithTermFrequency(Bmw):
    formula = f"{Bmw.formula}, times the word's count in the text"

    def weights(self, words: SegmentedTexts) -> Array:
        return words.frequencies
