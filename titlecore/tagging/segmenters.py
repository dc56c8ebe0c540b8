"""Each language has a segmenter of its own, with its folding and its dictionary."""

import functools
from collections.abc import Mapping

from titlecore.tagging.languages import FIRST, LANGUAGES
from titlecore.text.characters import fold_table
from titlecore.text.segmenter import Segmenter, cached_segmenter, default_segmenter


@functools.cache
def installed(code: str) -> Segmenter:
    """The language's segmenter for a new model, and for the starter model."""
    if code == FIRST:
        return default_segmenter()
    writing = LANGUAGES[code].writing

    def build() -> Segmenter:
        return Segmenter.build(
            writing.dictionary(), fold_table(writing.variants()), code, writing.syllabaries
        )

    return cached_segmenter(f"{code}-{writing.edition()}", build)


def segmenter_of(code: str, stored: Mapping[str, Segmenter]) -> Segmenter:
    """A model stores a language's segmenter once it has counted some of that language."""
    return stored.get(code) or installed(code)
