"""What headlining counts, per language. Only documents with a word in the body count at all.

| Statistic | Key | Sub | Count |
|---|---|---|---|
| `words` | a word | `BODY_ONLY`, `BOTH`, `UNTITLED` | documents |
| `words` | a word | `TITLE` | occurrences in titles |
| `bigrams` | `pair_key` of two title words, or of one and `EDGE` | | occurrences |
| `lengths` | a title's length in words, 0 for none | | documents |
"""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from titlecore.counts.tally import Tally
from titlecore.kernels.jit import Array, hot, inlined
from titlecore.text.batch import Batch, Texts
from titlecore.text.characters import SYMBOL
from titlecore.text.keys import extend, span_keys
from titlecore.text.segmenter import Tokens

BODY_ONLY, BOTH, UNTITLED, TITLE = range(4)
EDGE = np.uint64(1)  # Stands before a title's first word and after its last.
UNSPACED = ("zh", "ja")  # Their words do not inflect by suffixes that the segmenter leaves on.


def statistic(language: str, name: str) -> str:
    return f"headline/{language}/{name}"


def counted_languages(names: Sequence[str]) -> list[str]:
    return sorted(
        name.removeprefix("headline/").removesuffix("/lengths")
        for name in names
        if name.startswith("headline/") and name.endswith("/lengths")
    )


def by_language(languages: Sequence[str]) -> dict[str, list[int]]:
    if len(set(languages)) == 1:
        return {languages[0]: list(range(len(languages)))}
    groups: dict[str, list[int]] = {}
    for position, language in enumerate(languages):
        groups.setdefault(language, []).append(position)
    return groups


@inlined
def pair_key(first: Any, second: Any) -> Any:
    return extend(extend(first, 0), second)


def count_text(batch: Batch, tally: Tally) -> None:
    """Counts the batch, and offers its documents to the samples `pairs` and (untitled) `bodies`."""
    # The batch's tokens serve tagging too, so only the few documents that NFC changes are cut again.
    changed = sorted({*_unnormal(batch.bodies), *_unnormal(batch.titles)})
    owners = np.arange(len(batch.documents))
    owners[changed] = -1
    if len(changed) < len(owners):
        _count(batch, batch.bodies.tokens, batch.titles.tokens, owners, tally)
    if changed:
        rest = Batch([batch.documents[i] for i in changed], batch.segmenter)
        _count(
            rest, rest.bodies.normalised().tokens, rest.titles.normalised().tokens, np.array(changed), tally
        )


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
    body_keys, title_keys = (
        span_keys(t.raw.codes, t.raw.starts, t.raw.ends) for t in (batch.bodies, batch.titles)
    )
    contents = body_keys * np.uint64(0x9E3779B97F4A7C15) + title_keys
    longest = int((np.diff(bodies.bounds) + np.diff(titles.bounds)).max(initial=0))
    slots = np.empty(4 << longest.bit_length(), np.int32)
    keys, subs = np.empty((2, len(bodies.keys) + len(titles.keys)), np.uint64)
    pairs = np.empty(len(titles.keys) + len(contents), np.uint64)
    for language, positions in by_language(batch.languages).items():
        chosen = np.array(positions)[owners[positions] >= 0]
        lengths, sizes = np.empty((2, len(chosen)), np.int64)
        rows, bigrams = _rows(
            chosen, bodies.keys, bodies.kinds, bodies.bounds, titles.keys, titles.kinds, titles.bounds,
            slots, keys, subs, pairs, lengths, sizes,
        )  # fmt: skip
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
            documents = [batch.documents[i] for i in offered.tolist()]
            tally.sample(statistic(language, group), contents[offered], documents, owners=owners[offered])


@inlined
def slot_of(slots: Array, mask: int, keys: Array, key: Any) -> int:
    """In one document's open-addressed set of positions in `keys`: where `key` is, or the free slot (-1)."""
    slot = np.int64(key >> np.uint64(24)) & mask
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@inlined
def clear_slots(slots: Array, entries: int) -> int:
    """Frees enough slots for `entries`, which is at most four times as many, and returns their mask."""
    size = 4
    while size < 3 * entries:
        size *= 2
    size = min(size, len(slots))
    for slot in range(size):
        slots[slot] = -1
    return size - 1


@hot
def _rows(
    chosen: Array,
    body_keys: Array,
    body_kinds: Array,
    body_bounds: Array,
    title_keys: Array,
    title_kinds: Array,
    title_bounds: Array,
    slots: Array,
    keys: Array,
    subs: Array,
    pairs: Array,
    lengths: Array,
    sizes: Array,
) -> tuple[int, int]:
    """Fills the rows of `words` and `bigrams`, and returns how many.

    For each document, `lengths` gets its title's length (-1 for a body without words) and `sizes` its rows of
    `words`.
    """
    rows = bigrams = 0
    for n, document in enumerate(chosen):
        length = 0
        for i in range(title_bounds[document], title_bounds[document + 1]):
            length += title_kinds[i] != SYMBOL
        mask = clear_slots(slots, body_bounds[document + 1] - body_bounds[document])
        first = rows
        for i in range(body_bounds[document], body_bounds[document + 1]):
            if body_kinds[i] != SYMBOL:
                slot = slot_of(slots, mask, keys, body_keys[i])
                if slots[slot] < 0:
                    slots[slot] = rows
                    keys[rows], subs[rows] = body_keys[i], BODY_ONLY if length else UNTITLED
                    rows += 1
        lengths[n] = length if rows > first else -1
        sizes[n] = rows - first + max(lengths[n], 0)
        if lengths[n] <= 0:
            continue
        previous = EDGE
        for i in range(title_bounds[document], title_bounds[document + 1]):
            if title_kinds[i] != SYMBOL:
                row = slots[slot_of(slots, mask, keys, title_keys[i])]
                if row >= 0:
                    subs[row] = BOTH
                keys[rows], subs[rows] = title_keys[i], TITLE
                pairs[bigrams] = pair_key(previous, title_keys[i])
                previous = title_keys[i]
                rows += 1
                bigrams += 1
        pairs[bigrams] = pair_key(previous, EDGE)
        bigrams += 1
    return rows, bigrams
