"""What headlining counts, per language. Only documents with a word in the body count at all.

| Statistic | Key | Sub | Count |
|---|---|---|---|
| `words` | a word | `BODY_ONLY`, `BOTH`, `UNTITLED` | documents |
| `words` | a word | `TITLE` | occurrences in titles |
| `bigrams` | `pair_key` of two title words, or of one and `EDGE` | | occurrences |
| `lengths` | a title's length in words, 0 for none | | documents |
"""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from titlecore.counts.tally import Tally
from titlecore.headlining.groups import clear_slots, new_slots
from titlecore.kernels.jit import Array, hot, inlined
from titlecore.text.batch import Batch, Texts
from titlecore.text.boundaries import DICTIONARY_LANGUAGES
from titlecore.text.characters import SYMBOL
from titlecore.text.keys import extend, slot_of, string_keys
from titlecore.text.segmenter import Tokens
from titlecore.text.view import ReadingView

BODY_ONLY, BOTH, UNTITLED, TITLE = range(4)
EDGE = np.uint64(1)  # Stands before a title's first word and after its last.
UNSPACED = ("zh", *DICTIONARY_LANGUAGES)  # The segmenter leaves no suffixes on their words.


class _Rows(NamedTuple):
    keys: Array  # These two are the rows of `words`.
    subs: Array
    pairs: Array  # The keys of `bigrams`.
    lengths: Array  # By document: its title's length, or -1 if its body has no words.
    sizes: Array  # By document: its rows of `words`.


def statistic(language: str, name: str) -> str:
    return f"headline/{language}/{name}"


def counted_languages(names: Sequence[str]) -> list[str]:
    return sorted(
        name.removeprefix("headline/").removesuffix("/lengths")
        for name in names
        if name.startswith("headline/") and name.endswith("/lengths")
    )


def by_language(languages: Sequence[str]) -> dict[str, list[int]]:
    numbers = {language: number for number, language in enumerate(dict.fromkeys(languages))}
    own = np.fromiter(map(numbers.__getitem__, languages), np.int64, len(languages))
    return {language: np.flatnonzero(own == number).tolist() for language, number in numbers.items()}


@inlined
def pair_key(first: Any, second: Any) -> Any:
    return extend(extend(first, 0), second)


def count_text(batch: Batch, tally: Tally) -> None:
    """Counts the batch, and offers its documents to the samples `pairs` and (untitled) `bodies`."""
    # The batch's tokens serve tagging too, so only the documents that NFC changes or ICU cuts are cut again.
    changed = {*_unnormal(batch.bodies), *_unnormal(batch.titles)}
    owners = np.arange(len(batch.documents))
    for language, positions in by_language(batch.languages).items():
        segmenter = batch.segmenter.in_language(language)
        if again := positions if segmenter.by_icu else sorted(changed.intersection(positions)):
            rest = Batch(ReadingView([batch.documents[i] for i in again]), segmenter)
            _count(
                rest, rest.bodies.normalised().tokens, rest.titles.normalised().tokens, owners[again], tally
            )
            owners[again] = -1
    if owners.max(initial=-1) >= 0:
        _count(batch, batch.bodies.tokens, batch.titles.tokens, owners, tally)


def _unnormal(texts: Texts) -> list[int]:
    doubtful = np.zeros(len(texts.texts), np.bool_)
    _doubt(texts.raw.codes, texts.raw.bounds, doubtful)
    return [
        i for i in np.flatnonzero(doubtful).tolist() if not unicodedata.is_normalized("NFC", texts.texts[i])
    ]


@hot
def _doubt(codes: Array, bounds: Array, doubtful: Array) -> None:
    """Marks the texts with more than Latin, Han and common punctuation, which NFC never changes."""
    for text in range(len(doubtful)):
        own, others = codes[bounds[text] : bounds[text + 1]], 0
        for i in range(len(own)):
            code = own[i]
            han = ((code >= 0x3400) & (code < 0xA000)) | ((code >= 0xFF00) & (code < 0xFFF0))
            marks = ((code >= 0x2010) & (code < 0x2060)) | ((code >= 0x3000) & (code < 0x3020))
            others += not (han | marks | (code < 0x300))
        doubtful[text] = others > 0


def _count(batch: Batch, bodies: Tokens, titles: Tokens, owners: Array, tally: Tally) -> None:
    """`owners` has each document's position in the tally's batch, or -1 to leave it out."""
    contents = string_keys(batch.bodies.raw) * np.uint64(0x9E3779B97F4A7C15) + string_keys(batch.titles.raw)
    slots = new_slots(len(bodies.keys))
    keys, subs = np.empty((2, len(bodies.keys) + len(titles.keys)), np.uint64)
    pairs = np.empty(len(titles.keys) + len(contents), np.uint64)
    for language, positions in by_language(batch.languages).items():
        chosen = np.array(positions)[owners[positions] >= 0]
        if not len(chosen):
            continue
        lengths, sizes = np.empty((2, len(chosen)), np.int64)
        rows, bigrams = _fill(chosen, bodies, titles, slots, _Rows(keys, subs, pairs, lengths, sizes))
        own, titled = owners[chosen].astype(np.int32), lengths > 0
        tally.add(statistic(language, "words"), keys[:rows], subs[:rows], owners=own.repeat(sizes))
        tally.add(
            statistic(language, "bigrams"), pairs[:bigrams], owners=own[titled].repeat(lengths[titled] + 1)
        )
        tally.add(statistic(language, "lengths"), lengths[lengths >= 0], owners=own[lengths >= 0])
        offers = {"pairs": chosen[titled]}
        if language not in UNSPACED:
            offers["bodies"] = chosen[lengths == 0]
        for group, offered in offers.items():
            documents = batch.documents.take(offered.tolist())
            tally.sample(statistic(language, group), contents[offered], documents, owners=owners[offered])


@hot
def _fill(chosen: Array, bodies: Tokens, titles: Tokens, slots: Array, out: _Rows) -> tuple[int, int]:
    """Fills the rows of `words` and `bigrams` for the chosen documents, and returns how many of each."""
    keys, subs, pairs, lengths, sizes = out
    rows = bigrams = 0
    for n, document in enumerate(chosen):
        length = 0
        for i in range(titles.bounds[document], titles.bounds[document + 1]):
            length += titles.kinds[i] != SYMBOL
        size = clear_slots(slots, bodies.bounds[document + 1] - bodies.bounds[document])
        first = rows
        for i in range(bodies.bounds[document], bodies.bounds[document + 1]):
            if bodies.kinds[i] != SYMBOL:
                slot = slot_of(slots, size, keys, bodies.keys[i])
                if slots[slot] < 0:
                    slots[slot] = rows
                    keys[rows], subs[rows] = bodies.keys[i], BODY_ONLY if length else UNTITLED
                    rows += 1
        lengths[n] = length if rows > first else -1
        sizes[n] = rows - first + max(lengths[n], 0)
        if lengths[n] <= 0:
            continue
        previous = EDGE
        for i in range(titles.bounds[document], titles.bounds[document + 1]):
            if titles.kinds[i] != SYMBOL:
                row = slots[slot_of(slots, size, keys, titles.keys[i])]
                if row >= 0:
                    subs[row] = BOTH
                keys[rows], subs[rows] = titles.keys[i], TITLE
                pairs[bigrams] = pair_key(previous, titles.keys[i])
                previous = titles.keys[i]
                rows += 1
                bigrams += 1
        pairs[bigrams] = pair_key(previous, EDGE)
        bigrams += 1
    return rows, bigrams
