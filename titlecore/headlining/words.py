"""Texts as their words: every occurrence, and each text's distinct words ("types")."""

import operator
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from titlecore.headlining.groups import bounds_of, distinct, owners_of, ranges
from titlecore.kernels.jit import Array
from titlecore.text.batch import Texts
from titlecore.text.characters import SYMBOL
from titlecore.text.codes import Strings, gather
from titlecore.text.segmenter import Segmenter, Tokens

# A body's lead is its first words, within its first characters. Only BMW reads further.
LEAD_WORDS, LEAD_CHARACTERS = 300, 3000


class SegmentedTexts:
    """The words of some texts in NFC, without punctuation, and perhaps only the first `most` of each.

    By occurrence: `starts`, `ends` (into `raw` and `folded`), `keys`, `kinds`, `owners` (texts), `types`.
    By type, in order of first occurrence: `firsts`, `type_keys`, `type_owners` and `frequencies`.
    `bounds` and `type_bounds` group them by text. `goes_on` marks the texts that were not read to their end.
    """

    def __init__(self, texts: Sequence[str], segmenter: Segmenter, most: int | None = None) -> None:
        self.segmenter = segmenter
        self._source = Texts(list(texts), segmenter)
        self.normal = self._source.normalised()
        self.raw, self.folded = self.normal.raw.codes, self.normal.folded.codes
        tokens = self.normal.tokens
        self.tokens = np.flatnonzero(tokens.kinds != SYMBOL)  # Each word's place among all the tokens.
        self.bounds = np.searchsorted(self.tokens, tokens.bounds)
        self.goes_on = np.diff(self.bounds) > (most or len(self.tokens))
        if most and self.goes_on.any():
            sizes = np.minimum(np.diff(self.bounds), most)
            self.tokens, self.bounds = self.tokens[ranges(self.bounds[:-1], sizes)], bounds_of(sizes)
        self.starts, self.ends = tokens.starts[self.tokens], tokens.ends[self.tokens]
        self.keys, self.kinds = tokens.keys[self.tokens], tokens.kinds[self.tokens]
        self.places = Tokens(self.starts, self.ends, self.keys, self.kinds, self.bounds)  # For kernels.
        self.owners = owners_of(self.bounds)
        self.types, self.firsts, self.type_bounds = distinct(self.keys, self.bounds)
        self.type_keys = self.keys[self.firsts]
        self.type_owners = self.owners[self.firsts]
        self.frequencies = np.bincount(self.types, minlength=len(self.firsts))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def last_letters(self) -> Array:
        """By character: whether a word ends with it."""
        found = np.zeros(len(self.raw), np.bool_)
        found[self.ends - 1] = True
        return found

    def spell(self, occurrences: Array) -> list[str]:
        """Words as the source has them. No word has a space, and one split is faster than many slices."""
        tokens = self.tokens[occurrences]
        starts, ends = self.offsets(tokens, tokens)
        codes = self._source_tokens[0].take(ranges(starts, ends - starts + 1), mode="clip")
        codes[np.cumsum(ends - starts + 1) - 1] = ord(" ")
        return Strings(codes, np.array([0, len(codes)])).decode()[0].split(" ")[:-1]

    def quote(self, first_tokens: Array, last_tokens: Array) -> list[str]:
        """The source's text from each first token to its last token, which may be punctuation."""
        return gather(self._source_tokens[0], *self.offsets(first_tokens, last_tokens)).decode()

    def offsets(self, first_tokens: Array, last_tokens: Array) -> tuple[Array, Array]:
        """Where `quote` would start and end, for measuring."""
        _, starts, ends = self._source_tokens
        return starts[first_tokens], ends[last_tokens]

    def within(self, spans: Sequence[Sequence[tuple[int, int]]]) -> tuple[Array, Array]:
        """Which words open a span of their text as given, and which have one across the gap before them."""
        owners = owners_of(bounds_of(np.fromiter(map(len, spans), np.int64, len(spans))))
        offsets = np.array([span for own in spans for span in own], np.int64).reshape(-1, 2)
        for row in np.flatnonzero(np.isin(owners, self._changed)).tolist():
            text = self._source.texts[owners[row]]
            offsets[row] = [len(unicodedata.normalize("NFC", text[:at])) for at in offsets[row]]
        starts, ends = offsets.T + self.normal.raw.bounds[owners]
        lows = np.searchsorted(self.ends, starts, "right")
        highs = np.minimum(np.searchsorted(self.starts, ends), self.bounds[owners + 1])
        opens, inside = np.zeros((2, len(self.keys)), np.bool_)
        opens[lows[highs > lows]] = inside[ranges(lows + 1, np.maximum(highs - lows - 1, 0))] = True
        return opens, inside

    @cached_property
    def _changed(self) -> Array:
        """The texts that were not given in NFC."""
        return np.flatnonzero(list(map(operator.ne, self.normal.texts, self._source.texts)))

    @cached_property
    def _source_tokens(self) -> tuple[Array, Array, Array]:
        """Code points, and where each token starts and ends in them, as the texts were given.

        A text that NFC cuts differently is quoted in NFC.
        """
        normal, changed = self.normal.tokens, self._changed
        if not len(changed):
            return self.raw, normal.starts, normal.ends
        given = Texts([self._source.texts[i] for i in changed.tolist()], self.segmenter)
        source, sizes = given.tokens, np.diff(normal.bounds)[changed]
        sizes = np.where(sizes == np.diff(source.bounds), sizes, 0)
        here, there = ranges(normal.bounds[changed], sizes), ranges(source.bounds[:-1], sizes)
        starts, ends = normal.starts.copy(), normal.ends.copy()
        starts[here], ends[here] = source.starts[there] + len(self.raw), source.ends[there] + len(self.raw)
        return np.concatenate([self.raw, given.raw.codes]), starts, ends


def read_leads(texts: Sequence[str], segmenter: Segmenter) -> SegmentedTexts:
    words = SegmentedTexts([text[:LEAD_CHARACTERS] for text in texts], segmenter, LEAD_WORDS)
    words.goes_on |= np.array([len(text) > LEAD_CHARACTERS for text in texts], np.bool_)
    return words


def unspaced(character: str) -> bool:
    """Whether this is Han, kana or their punctuation, which take no space beside them."""
    return (
        "\u2e80" <= character <= "\u30ff"
        or "\u3400" <= character <= "\u9fff"
        or "\uf900" <= character <= "\ufaff"
        or "\uff01" <= character <= "\uff0f"
        or "\U00020000" <= character <= "\U0003ffff"
    )


def join(pieces: list[str]) -> str:
    text = pieces[0]
    for piece in pieces[1:]:
        text += piece if unspaced(text[-1]) or unspaced(piece[0]) else " " + piece
    return text
