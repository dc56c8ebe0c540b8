"""What a grammar says of a sentence, and the rules that hold in every language.

A headline is a path through one sentence: it starts at a word, keeps or skips what follows, and ends.
Each cut has a cost, in title words: a cost of 1 is paid for by one more word that is sure to be in the title.
"""

import functools

import numpy as np

from titlecore.headlining import layout as marks
from titlecore.headlining.writing.sentences import Sentences
from titlecore.kernels.jit import Array
from titlecore.text.keys import build_index, find_all, span_keys, string_keys

ROUGH = 4.0  # From this cost on, a cut is made only when no headline fits without one.
NEVER = np.inf
_LATER = 0.08  # A later sentence may lean on what came before it.

Classes = dict[str, Array]  # For each class of word, which words are in it.

# A path's state: it lacks a verb, it is a whole clause, or it is a noun phrase lifted out of a clause.
OPEN, WHOLE, PHRASE = range(3)
# What keeping a word does to the state.
NOTHING, COMPLETES, REOPENS = range(3)

BREAKS = marks.COMMA | marks.COLON | marks.SEMICOLON | marks.DASH | marks.LIST | marks.STOP


class WordClasses:
    """Lists of folded words by name. `-ed` stands for all words that end so, and `un-` that start so."""

    def __init__(self, **lists: str) -> None:
        self._lists = lists

    @functools.cached_property
    def _tables(self) -> dict[int, tuple[Array, Array, Array]]:
        """By length of affix (negative for an ending, 0 for the whole word): index, keys and bits."""
        found: dict[int, dict[str, int]] = {}
        for bit, listed in enumerate(self._lists.values()):
            for entry in listed.split():
                text = entry.strip("-")
                table = found.setdefault(len(text) * (entry.endswith("-") - entry.startswith("-")), {})
                table[text] = table.get(text, 0) | 1 << bit
        keys = {length: string_keys(list(table)) for length, table in found.items()}
        return {
            n: (build_index(keys[n]), keys[n], np.array([*table.values(), 0])) for n, table in found.items()
        }

    def keys(self, *names: str) -> Array:
        """Of the whole words in some lists."""
        return string_keys(
            [entry for name in names for entry in self._lists[name].split() if "-" not in entry]
        )

    def of(self, text: Sentences) -> Classes:
        bits = np.zeros(len(text.keys), np.int64)
        for length, (index, keys, flags) in self._tables.items():
            rows = np.flatnonzero(text.widths >= abs(length))
            starts = text.starts[rows] if length > 0 else text.ends[rows] + length
            wanted = span_keys(text.words.folded, starts, starts + abs(length)) if length else text.keys
            bits[rows] |= flags[find_all(index, keys, wanted)]
        return {name: bits & 1 << bit != 0 for bit, name in enumerate(self._lists)}


class Cuts:
    """By word: the cost to `start` there and in which state, its `effects`, and the cost to `end` after it.

    `end` has a row for each state. At first only whole sentences are allowed. `bound` marks the words that
    nothing may part from the word before.
    """

    def __init__(self, text: Sentences) -> None:
        self.text = text
        self.start = np.where(text.first, 0, ROUGH)
        self.states = np.full(len(text.keys), OPEN)
        self.effects = np.full(len(text.keys), NOTHING)
        self.end = np.tile(np.where(text.complete, 0, ROUGH), (3, 1))
        self.tolls = np.zeros(len(text.keys))  # The cost of keeping a word that does not start the path.
        self.skips: list[tuple[Array, Array, Array]] = []  # The first word dropped, the next kept, the cost.
        self.bound = _bound(text)
        # Whether punctuation stands before the word.
        self.broken = text.opens_clause | (text.before & BREAKS > 0) & ~self.bound
        self._governors = np.zeros(len(text.keys), np.bool_)

    def allow_start(self, where: Array, cost: float, state: int = OPEN) -> None:
        where = where & (self.start > cost)
        self.start[where], self.states[where] = cost, state

    def allow_end(self, where: Array, cost: float, state: int = WHOLE) -> None:
        self.end[state, where & (self.end[state] > cost)] = cost

    def allow_skip(self, where: Array, lasts: Array, cost: float) -> None:
        """Lets a path drop the words from each one marked up to its entry of `lasts`."""
        firsts = np.flatnonzero(where & ~self.text.first)
        firsts = firsts[
            (lasts[firsts] >= firsts)
            & (lasts[firsts] + 1 < self.text.bounds[self.text.sentences[firsts] + 1])
        ]
        self.skips.append((firsts, lasts[firsts] + 1, np.full(len(firsts), cost)))

    def keep_with(self, governors: Array, opens: Array | None, closes: Array | None) -> None:
        """No path has a part of a governor's stretch without it. None leaves that side of it free."""
        if opens is not None:
            self.start[self.text.since(governors, opens)] = NEVER
        if closes is not None:
            self.end[:, self.text.until(governors, closes)] = NEVER
        self.end[:, governors & ~self.text.closes_clause] = NEVER
        self._governors |= governors

    def drop_asides(self, where: Array | bool = True) -> None:
        """Lets a path drop whatever stands in brackets, and prefer to."""
        text = self.text
        self.allow_skip((text.brackets > 0) & ~self.broken & where, text.index + text.brackets - 1, -0.2)

    def drop_dateline(self, after_brackets: Array | bool = True) -> None:
        """A text's first few words, set off by a dash, a colon or brackets, say where it comes from."""
        text = self.text
        dash = (text.before & marks.DASH > 0) & (text.before & marks.SPACE > 0) & (text.positions <= 8)
        placed = text.previous(text.shapes & (marks.CAPITALS | marks.NUMBER) > 0)
        dash &= placed | (text.before & marks.CLOSE > 0)
        colon = (text.before & marks.COLON > 0) & (text.positions <= 4)
        bracket = (text.brackets[text.latest(text.first)] == text.positions) & after_brackets
        opens = (dash | colon | bracket) & (text.numbers == 0) & ~text.first & ~self.bound
        opens &= np.isfinite(self.start)
        self.allow_start(opens, 0)
        self.start[text.until(opens, text.last)] += 1.5

    def finish(self) -> tuple[Array, Array, Array]:
        """Applies what no grammar may overrule, and returns the skips that are left."""
        text = self.text
        self.start += _LATER * np.minimum(text.numbers, 4) + text.in_speech * np.where(text.first, 2, ROUGH)
        self.start += 2.0 * ((text.brackets > 0) & ~text.first & (self.start >= ROUGH))
        self.start[self.bound] = NEVER
        self.end[:, text.next(text.in_speech) | text.until(text.asks, text.last)] += ROUGH
        self.end[:, text.next(self.bound) | text.unfinished] = NEVER
        firsts, nexts, costs = (np.concatenate(column) for column in zip(*self.skips, strict=True))
        governors: Array = np.cumsum(self._governors) - self._governors
        sound = ~(self.bound | text.in_speech)[firsts] & ~self.bound[nexts]
        sound &= governors[firsts] == governors[nexts]
        return firsts[sound], nexts[sound], costs[sound]


def _bound(text: Sentences) -> Array:
    """Words inside quotes, protected spans, names, numbers and hyphenated words."""
    han, number = text.shapes & marks.IDEOGRAPH > 0, text.shapes & marks.NUMBER > 0
    capital = text.shapes & marks.CAPITAL > 0
    gap = text.before & ~(marks.SPACE | marks.NEWLINE)
    tight = (gap == text.before) & ~han & ~text.previous(han) & ~text.opens_clause
    tight &= gap & (marks.OPEN | marks.CLOSE | marks.LIST) == 0
    plain = gap & ~(marks.OTHER | marks.DOT) == 0
    # In a run of capitals too long for a name, the case says nothing.
    in_name = capital & text.previous(capital) & plain
    in_name &= text.earliest(~text.next(in_name)) - text.latest(~in_name) < 8
    return ~text.first & (text.held | tight | in_name | text.previous(number) & plain)
