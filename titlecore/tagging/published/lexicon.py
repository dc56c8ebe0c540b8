"""The strings that may be titles, and the second pass, which counts how each is written across the corpus."""

from typing import NamedTuple

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.pruning import by_sub
from titlecore.counts.tally import Tally
from titlecore.counts.totals import Reduced, Totals
from titlecore.kernels.jit import Array, compiled
from titlecore.tagging import statistics
from titlecore.tagging.languages import stored_name
from titlecore.tagging.marks import LISTED, MARKED, PLAIN, QUOTED
from titlecore.tagging.matching import Matches, StringSet, covered
from titlecore.tagging.passages import Passages
from titlecore.tagging.published.bayes import MOST_RECURRENCES
from titlecore.tagging.routing import LanguageTally, route
from titlecore.tagging.statistics import IN_CATALOGUE, IN_LABELS, IN_MARKS, IN_QUOTES
from titlecore.text.batch import Batch
from titlecore.text.codes import Strings
from titlecore.text.segmenter import Segmenter

# Keyed by folded string; counts documents. The sub is the clearest way in which the document writes the
# string (MARKED, QUOTED or PLAIN), plus 4 times how often it stands outside title marks there.
USAGE = "second/tag/usage"
# A file's second pass is up to date if the hash of its candidates is that of the present ones. This number is
# stored among them, so raising it after a change to what `count_plain` counts has every file searched again.
_SECOND_PASS_VERSION = 2

MOST_STRINGS = 1_000_000  # Of those that the corpus alone attests.
_PRUNED = "reduced/tag/pruned"  # One row, which counts the strings that `reduce` has left out.


class Known(NamedTuple):
    """Strings by ascending key. `documents` has a column for each sub of `statistics.STRINGS`.

    `pruned` is the number of strings that `MOST_STRINGS` left no room for.
    """

    keys: Array
    documents: Array
    pruned: int


def known_strings(totals: Totals) -> Known:
    """Every catalogued or labelled string, and the best attested `MOST_STRINGS` of the corpus's others.

    A string that was only ever quoted, and only once, is left out.
    """
    keys, documents = np.zeros(0, np.uint64), np.zeros((0, 4), np.int32)
    parts, pruned = [], int(totals.read(_PRUNED).counts.sum())
    for chunk in totals.scan(statistics.STRINGS):
        found, counts = by_sub(chunk, 4)
        counts = counts.clip(max=2**31 - 1).astype(np.int32)
        supplied = (counts[:, IN_CATALOGUE] > 0) | (counts[:, IN_LABELS] > 0)
        parts.append((found[supplied], counts[supplied]))
        kept = ~supplied & (_support(counts) > 1)
        keys, documents = np.append(keys, found[kept]), np.concatenate([documents, counts[kept]])
        if len(keys) > MOST_STRINGS:
            pruned += len(keys) - MOST_STRINGS
            best = np.sort(np.argsort(-_support(documents), kind="stable")[:MOST_STRINGS])
            keys, documents = keys[best], documents[best]
    keys, documents = map(np.concatenate, zip(*parts, (keys, documents), strict=True))
    order = np.argsort(keys, kind="stable")
    return Known(keys[order], documents[order], pruned)


def reduce(totals: Totals, *others: str) -> Reduced:
    """Of one range of keys, the rows of its known strings, also in the `others` among the statistics.

    A string that is not among the best attested of its range cannot be among the best of all.
    """
    keys, _, pruned = known_strings(totals)
    for name in (statistics.STRINGS, statistics.VARIANTS, *others):
        yield name, totals.select(name, keys)
    yield _PRUNED, [np.array([[0, 0, pruned]], np.uint64)] if pruned else []


def _support(documents: Array) -> Array:
    return 4 * documents[:, IN_MARKS].astype(np.int64) + documents[:, IN_QUOTES]


def spell(totals: Totals, keys: Array) -> tuple[Array, Strings]:
    """Those of the ascending `keys` that have a spelling, as positions, and each one's commonest spelling."""
    variants = totals.read(statistics.VARIANTS, keys)
    strings, counts = variants.keys, variants.counts
    firsts = np.flatnonzero(np.append(True, strings[1:] != strings[:-1])[: len(strings)])
    # The highest count, and among equals the last row.
    ranks = np.maximum.reduceat(counts * len(counts) + np.arange(len(counts)), firsts)
    commonest = variants.subs[ranks % max(len(counts), 1)]
    spellings = totals.spellings(statistics.SPELLINGS, commonest)
    spelled = np.searchsorted(keys, strings[firsts])
    return spelled, spellings.strings.take(np.searchsorted(spellings.keys, commonest))


def candidates(totals: Totals, segmenter: Segmenter) -> Arrays:
    """What `count_plain` looks for: the strings that were marked, catalogued or labelled."""
    _, spellings = spell(totals, known_strings(totals).keys)
    if not len(spellings.codes):
        return {}
    strings = StringSet.build(segmenter.fold(spellings))
    name = stored_name("candidate", segmenter.dictionary_language)
    return {**strings.arrays(name), "second_pass_version": np.array([_SECOND_PASS_VERSION])}


class _Uses(NamedTuple):
    """By passage: a string's entry (or -1), its sub of `USAGE`, and the passage."""

    entries: Array
    subs: Array
    owners: Array


def count_plain(batch: Batch, candidates: Arrays, tally: Tally) -> None:
    """Marked uses are counted again here, so a string's share is right even where the counts lag."""
    for code, positions, passages in route(batch)[1] if candidates else ():
        if f"{stored_name('candidate', code)}_keys" in candidates:
            strings = StringSet.stored(candidates, stored_name("candidate", code))
            _count_uses(passages, strings, LanguageTally(tally, code, positions))


def _count_uses(passages: Passages, strings: StringSet, tally: Tally) -> None:
    spans = passages.enclosed
    spans = spans.take(spans.markings <= QUOTED)
    marked = passages.enclosed.take(np.isin(passages.enclosed.markings, (MARKED, LISTED)))
    in_marks = covered(marked.starts, marked.ends, len(passages.codes))
    uses = _Uses(strings.find(spans.keys).astype(np.int64), spans.markings.astype(np.int64), spans.owners)
    for found in strings.scan(passages):
        uses = _Uses(*_add_uses(passages.bounds, in_marks, uses, found))
    tally.add(USAGE, strings.keys[uses.entries], uses.subs, owners=uses.owners)


@compiled
def _add_uses(bounds: Array, in_marks: Array, earlier: _Uses, found: Matches) -> tuple[Array, Array, Array]:
    """The columns of `_Uses`, with one row for each string of each passage.

    Part of a longer marked title is no use of a string.
    """
    size = len(earlier.entries) + len(found.entries)
    entries, subs, owners = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int64)
    slots = 16
    while slots < 2 * size:
        slots *= 2
    rows = np.full(slots, -1, np.int32)  # By entry. A row of an earlier passage counts as free.
    count = use = match = 0
    for passage in range(len(bounds) - 1):
        first, limit = count, bounds[passage + 1]
        while True:
            if use < len(earlier.owners) and earlier.owners[use] == passage:
                entry, marking, times = earlier.entries[use], earlier.subs[use] & 3, earlier.subs[use] >> 2
                use += 1
            elif match < len(found.starts) and found.starts[match] < limit:
                entry = -1 if in_marks[found.starts[match]] else found.entries[match]
                marking, times = PLAIN, 1
                match += 1
            else:
                break
            if entry < 0:
                continue
            slot = entry & (slots - 1)
            while rows[slot] >= first and entries[rows[slot]] != entry:
                slot = (slot + 1) & (slots - 1)
            if rows[slot] < first:
                rows[slot], entries[count], subs[count], owners[count] = count, entry, PLAIN, passage
                count += 1
            sub = subs[rows[slot]]
            subs[rows[slot]] = min(sub & 3, marking) | min((sub >> 2) + times, MOST_RECURRENCES) << 2
    return entries[:count], subs[:count], owners[:count]
