"""BMW's first phase, content selection: the title words are the body's words with the highest scores."""

from titlecore.headlining.tables import WordCounts
from titlecore.kernels.jit import Array


def title_probability(counts: WordCounts, weights: Array | int) -> Array:
    """Each word's weight times P(it is in the title | it is in the body).

    That is the documents with the word in both title and body, over the titled documents with it in the body.
    As published, it is not smoothed, so a word that was never seen scores 0.
    """
    return weights * counts.both / counts.titled.clip(min=1)
