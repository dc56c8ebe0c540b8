"""Entity linking: chooses for each mention one record of a catalogue, or none."""

from typing import Any, NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, compiled, hot, inlined
from titlecore.tagging.marks import STOP
from titlecore.tagging.passages import Passages
from titlecore.works.catalogue import Catalogue, Searched
from titlecore.works.coreference import SHORT_FORM, Mentions
from titlecore.works.kind_sets import ALLOWED
from titlecore.works.kinds import LEAST_CHANCE, NO_KIND
from titlecore.works.names import IGNORED, name_keys

NO_RECORD = -1

# A record's score is the chance of its kind, times each of these that applies.
_CREATOR_NEAR, _CREATOR_ELSEWHERE, _YEAR_NEAR, _YEAR_ELSEWHERE, _BY_ALIAS = 20.0, 3.0, 3.0, 1.5, 0.95
# It must beat that of having no record: the chance of the likeliest kind that no namesake has, times a
# margin. A kind too unlikely to be reported scores only the least.
_MARGIN, _LEAST_SCORE = 1.5, 0.05
_WITHOUT_KIND = 1.1  # A record without a kind scores this many times as much as having none.
_BEFORE, _AFTER = 24, 32  # How many characters from a mention are near it.
_SHORTEST_OWN_NAME = 3  # A shorter short form is not looked up by itself.
_MOST_NAMESAKES = 1000
_ZERO, _NINE, _FULL_STOP = map(ord, "09。")
_PARTINGS = tuple(map(ord, "，,；;）)"))


class Namesakes(NamedTuple):
    """The records that have each mention's name: its entries among the names are `lows[i]:highs[i]`."""

    searched: Searched
    lows: Array
    highs: Array

    @classmethod
    def find(cls, catalogue: Catalogue, passages: Passages, mentions: Mentions) -> "Namesakes":
        searched = catalogue.searched
        keys = name_keys(passages.raw, mentions.starts, mentions.ends, searched.folds)
        distinct, places = np.unique(keys, return_inverse=True)  # Keys in order are found much sooner.
        lows, highs = (
            np.searchsorted(searched.name_keys, distinct, side)[places] for side in ("left", "right")
        )
        return cls(searched, lows, np.minimum(highs, lows + _MOST_NAMESAKES))

    def kinds(self) -> Array:
        """For each mention, a bit mask of those records' kinds."""
        return _kinds(self)

    def link(self, passages: Passages, mentions: Mentions, chances: Array) -> Array:
        """The number of each mention's record. `chances` has a column for each kind.

        A mention that finds none under its own name gets that of another name for the same work.
        """
        is_short = mentions.ties == SHORT_FORM
        too_short = is_short & (mentions.ends - mentions.starts < _SHORTEST_OWN_NAME)
        own = self._replace(highs=np.where(too_short, self.lows, self.highs))
        rivals = np.where(ALLOWED[self.kinds()], 0, chances).max(axis=1)
        unlinked = np.where(rivals >= LEAST_CHANCE, _MARGIN * rivals, _LEAST_SCORE)
        records = _best_records(own, passages.raw, mentions, chances, unlinked)
        of_works = np.full(len(records), NO_RECORD)
        donors = np.flatnonzero((records != NO_RECORD) & ~is_short)[::-1]
        of_works[mentions.heads[donors]] = records[donors]
        shared = of_works[mentions.heads]
        kinds = self.searched.kinds[shared]
        fits = (kinds == NO_KIND) | (
            chances[np.arange(len(kinds)), kinds] >= LEAST_CHANCE * chances.max(axis=1)
        )
        return np.where((records == NO_RECORD) & fits, shared, records)


@compiled
def _kinds(namesakes: Namesakes) -> Array:
    searched, lows, highs = namesakes
    masks = np.zeros(len(lows), np.uint16)
    for mention in range(len(lows)):
        for record in searched.name_records[lows[mention] : highs[mention]]:
            if searched.kinds[record] != NO_KIND:
                masks[mention] |= 1 << searched.kinds[record]
    return masks


def _best_records(
    namesakes: Namesakes, raw: Array, mentions: Mentions, chances: Array, unlinked: Array
) -> Array:
    """Of records that score alike, the first wins."""
    size = len(unlinked)
    records, best = np.full(size, NO_RECORD), unlinked.astype(np.float64)  # Rounding would undo ties.
    scratch = best, np.zeros((size, 2), np.bool_), np.zeros((size, 2), np.int64)
    order = np.argsort(mentions.firsts, kind="stable")
    _choose(namesakes, raw, mentions, (chances, unlinked, order), scratch, records)
    return records


@hot
def _choose(
    namesakes: Namesakes, raw: Array, mentions: Mentions, given: Any, scratch: Any, records: Array
) -> None:
    (searched, lows, highs), (chances, unlinked, order), (best, near, reaches) = namesakes, given, scratch
    first = 0
    while first < len(order):
        last = first + 1
        while last < len(order) and mentions.firsts[order[last]] == order[first]:
            last += 1
        same_name = order[first:last]
        if lows[order[first]] < highs[order[first]]:
            _share_out(raw, mentions, same_name, reaches)
        for entry in range(lows[order[first]], highs[order[first]]):
            record, any_creator, any_year = searched.name_records[entry], False, False
            for mention in same_name:
                start, end = reaches[mention, 0], reaches[mention, 1]
                sides = (start, mentions.starts[mention]), (mentions.ends[mention], end)
                near[mention, 0] = near[mention, 1] = False
                for side in sides:
                    near[mention, 0] |= _has_creator(searched, record, raw[side[0] : side[1]])
                    near[mention, 1] |= _has_year(searched, record, raw[side[0] : side[1]])
                any_creator, any_year = any_creator | near[mention, 0], any_year | near[mention, 1]
            for mention in same_name:
                kind = searched.kinds[record]
                score = _WITHOUT_KIND * unlinked[mention] if kind == NO_KIND else chances[mention, kind]
                score *= _CREATOR_NEAR if near[mention, 0] else _CREATOR_ELSEWHERE if any_creator else 1
                score *= _YEAR_NEAR if near[mention, 1] else _YEAR_ELSEWHERE if any_year else 1
                score *= _BY_ALIAS if searched.name_is_alias[entry] else 1
                if score > best[mention]:
                    records[mention], best[mention] = record, score
        first = last


@hot
def _share_out(raw: Array, mentions: Mentions, same_name: Array, reaches: Array) -> None:
    """What lies between two mentions is near the second, from the last comma or parenthesis on."""
    previous = -1
    for mention in same_name:
        start, end = _surroundings(raw, mentions.starts[mention], mentions.ends[mention])
        reaches[mention, 0], reaches[mention, 1] = start, end
        if previous >= 0 and reaches[mention, 0] < reaches[previous, 1]:
            cut = mentions.starts[mention]
            while cut > mentions.ends[previous] and np.int64(raw[cut - 1]) not in _PARTINGS:
                cut -= 1
            reaches[previous, 1], reaches[mention, 0] = (
                min(cut, reaches[previous, 1]),
                max(cut, reaches[mention, 0]),
            )
        previous = mention


@inlined
def _surroundings(raw: Array, start: int, end: int) -> tuple[int, int]:
    """They stay within the mention's sentence."""
    first, last = start, end
    while start - first < _BEFORE and raw[first - 1] != STOP and raw[first - 1] != _FULL_STOP:
        first -= 1
    while last - end < _AFTER and raw[last] != STOP and raw[last] != _FULL_STOP:
        last += 1
    return first, last


@hot
def _has_creator(searched: Searched, record: int, text: Array) -> bool:
    codes, name = searched.creator_codes, searched.creator_bounds[record]
    while name < searched.creator_bounds[record + 1]:
        size = 0
        while codes[name + size] != IGNORED:
            size += 1
        for start in range(len(text) if size > 1 else 0):
            matched = 0
            for i in range(start, len(text)):
                code = searched.folds[text[i]]
                if code == codes[name + matched] and code != IGNORED:
                    matched += 1
                    if matched == size:
                        return True
                elif code != IGNORED or not matched:
                    break
        name += size + 1
    return False


@hot
def _has_year(searched: Searched, record: int, text: Array) -> bool:
    number = 0
    for i in range(len(text) + 1 if searched.years[record] else 0):
        code = searched.folds[text[i]] if i < len(text) else 0
        if _ZERO <= code <= _NINE:
            number = min(10 * number + code - _ZERO, 100_000)
        elif number == searched.years[record]:
            return True
        else:
            number = 0
    return False
