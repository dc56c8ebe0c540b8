"""The mentions of a document that name one work: by the same name, a short form, or another name."""

import functools
import re
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array, hot
from titlecore.tagging.languages.profile import Language
from titlecore.tagging.passages import Passages
from titlecore.tagging.roles import CLAUSE_ENDS, JOINT, LAW_END, PERIODICAL_END, SEQUEL_START, plays
from titlecore.text.characters import HAN
from titlecore.text.codes import Strings, gather
from titlecore.text.keys import extend_all
from titlecore.text.marks import FIRST_IDEOGRAPHIC
from titlecore.works.names import folded_names, name_folds

# How a mention is tied to its head.
NOT_TIED, OTHER_NAME, SHORT_FORM = range(3)

_LONGEST_GAP = 24  # Characters between a name and its other name.
_NAMES_SEARCHED = 64  # How many of a document's earlier names may be the full form of a short one.
_LIST_GAP = 3  # Names this close, with a joiner or nothing between them, are in a list and so differ.
_OPEN, _CLOSE = '[《〈「『“"]?', '[》〉」』”"]?'
# In folded text, what lies between a name and the next one.
_ENDS_NAME = re.compile(f"{_CLOSE} *(?:[),、/;或]|$)")  # Unlike in 《甲》(《Beta》主题曲).
_GOES_ON = re.compile(f"{_CLOSE} *[,、/;或] *{_OPEN}")
_CLAUSE_END = re.compile(f"[{CLAUSE_ENDS}\n]")


class _Patterns(NamedTuple):
    """More of the same, in one language's words. `joiners` come before the marks of a list's member.

    A document gives no title another name unless one of `signs` stands between two of its titles.
    """

    labelled: re.Pattern[str]
    label_sign: re.Pattern[str]
    opens_aside: re.Pattern[str]
    introduces: re.Pattern[str]
    joiners: list[int]
    signs: list[int]


@functools.cache
def _patterns(language: Language) -> _Patterns:
    own = language.other_names
    label = f"(?:{own.translated_as}|{own.also_named}|{own.hereafter}){own.named_as} *:? *"
    # Writers repeat the noun of a periodical or a law before its short form, but hardly that of another work.
    nouns = " ".join(
        nouns for kind, nouns in language.kinds.nouns_before.items() if kind not in ("periodical", "law", "")
    ).split()
    joiners = language.characters.list_joiners.replace(",", "," * bool(language.marks.comma))
    return _Patterns(
        re.compile(f"{_CLOSE}(?:(?:[^。;!?\n]*[(,、/ ])?|; *){own.named_where}{label}{_OPEN}"),
        re.compile(f"[{own.in_every_label}]"),
        re.compile(rf"{_CLOSE} *\( *(?:{own.in_a_language}[:,]? *)?{_OPEN}"),
        re.compile(f"(?:{'|'.join(nouns)}|{own.related_work}){_OPEN}$"),
        list(map(ord, joiners + "》〉」』")),
        list(map(ord, own.in_every_label + "(")),
    )


class Mentions(NamedTuple):
    """The titles of a batch, by start. The last three columns hold, or describe, positions in these arrays.

    `firsts` is the document's first mention of the same name. `heads` is the first mention of the name that
    this one stands for, which is its own unless `ties` says otherwise.
    """

    starts: Array
    ends: Array
    owners: Array
    firsts: Array
    heads: Array
    ties: Array

    def untied(self, chosen: Array) -> "Mentions":
        return self._replace(heads=np.where(chosen, self.firsts, self.heads), ties=self.ties * ~chosen)


def resolve(passages: Passages, starts: Array, ends: Array) -> Mentions:
    owners = passages.owners(starts)
    names = folded_names(passages.raw, starts, ends, name_folds(passages.segmenter))
    keys = extend_all(owners.astype(np.uint64) << np.uint64(32), names.codes, names.starts, names.ends)
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    firsts = firsts[inverse]
    mentions = Mentions(starts, ends, owners, firsts, firsts.copy(), np.zeros(len(starts), np.int8))
    is_han = passages.segmenter.kinds[names.codes] == HAN
    _tie_other_names(passages, mentions, np.diff(np.append(0, np.cumsum(is_han))[names.bounds]) > 0)
    in_headline, in_list = (
        starts < passages.text_starts[owners],
        np.isin(passages.codes[starts - 2], _patterns(passages.language).joiners),
    )
    distinct = np.flatnonzero(firsts == np.arange(len(firsts)))
    _tie_short_forms(mentions, distinct, names, (is_han, in_headline, in_list), passages.roles)
    mentions = mentions.untied(_are_introduced(passages, mentions, ~in_headline))
    heads = mentions.heads[firsts]
    for _ in range(2):  # A short form may be that of another name.
        heads = heads[heads]
    return mentions._replace(heads=heads, ties=mentions.ties[firsts] * (heads != firsts))


def _tie_other_names(passages: Passages, mentions: Mentions, has_han: Array) -> None:
    """As in 《甲》(Alpha,港译:乙) and 《甲》,又名《乙》. Only first mentions get their heads here."""
    starts, ends, owners, firsts, heads, ties = mentions
    own = _patterns(passages.language)
    between = starts[1:] - ends[:-1]  # Labelled titles may overlap.
    near = np.flatnonzero((between > 0) & (between <= _LONGEST_GAP) & (owners[1:] == owners[:-1])) + 1
    gaps = gather(passages.codes, ends[near - 1], starts[near])
    telling = np.isin(owners[near], owners[near.repeat(gaps.lengths)[np.isin(gaps.codes, own.signs)]])
    near, gaps = near[telling], gaps.take(telling)
    named, in_aside = -1, False  # The last mention that was another name, and whether a parenthesis is open.
    rests = gather(passages.codes, ends[near], np.minimum(ends[near] + 3, len(passages.codes))).decode()
    shared = set()  # A name that follows two titles, as a channel's does, is another name for neither.
    for mention, gap, rest in zip(near.tolist(), gaps.decode(), rests, strict=True):
        in_aside = in_aside and named == mention - 1 and ")" not in gap
        if (
            (own.label_sign.search(gap) and own.labelled.fullmatch(gap))
            or (in_aside and _GOES_ON.fullmatch(gap))
            or (
                has_han[mention] != has_han[mention - 1]
                and own.opens_aside.fullmatch(gap)
                and _ENDS_NAME.match(rest)
            )
        ):
            named, in_aside = mention, in_aside or gap.rfind("(") > gap.rfind(")")
            first, head = firsts[mention], heads[firsts[mention - 1]]
            if heads[first] == first and head != first:
                heads[first], ties[first] = head, OTHER_NAME
            elif head not in (first, heads[first]) and not has_han[first] and ")" in rest and "(" in gap:
                shared.add(first)
    for first in shared:
        heads[first], ties[first] = first, NOT_TIED


def _are_introduced(passages: Passages, mentions: Mentions, in_text: Array) -> Array:
    """Which seeming short forms are brought in as other works: 电影《甲》, 前作《甲》, 《甲乙》超越《甲》."""
    starts, ends, _, _, heads, ties = mentions
    found = (ties == SHORT_FORM) & in_text & (ends - starts > 1)
    chosen = np.flatnonzero(found)
    follows_full = heads[mentions.firsts[chosen - 1]] == heads[chosen]
    befores = gather(passages.codes, np.maximum(starts[chosen] - _LONGEST_GAP, 0), starts[chosen]).decode()
    gaps = np.where(follows_full, starts[chosen] - ends[chosen - 1], 0).tolist()
    introduces = _patterns(passages.language).introduces
    found[chosen] = [
        bool(introduces.search(before) or (0 < gap <= len(before) and not _CLAUSE_END.search(before[-gap:])))
        for before, gap in zip(befores, gaps, strict=True)
    ]
    return found


@hot
def _shortens(short: Array, full: Array, roles: Array) -> bool:
    """Whether one name can stand for the other: 浪 for 浪迹天地, but not 叶问 for 叶问2."""
    size, rest = len(short), len(full) - len(short)
    if rest < 1:
        return False
    is_start = is_end = True
    taken = common = 0
    for i in range(size):
        is_start &= short[i] == full[i]
        common += is_start
        is_end &= short[i] == full[rest + i]
    for code in full:
        taken += taken < size and code == short[taken]
    is_law = plays(roles, short[-1], LAW_END) and short[-1] == full[-1]
    if is_start:
        if plays(roles, short[-1], PERIODICAL_END):  # 明报 and 明报周刊 are two.
            return False
        after = full[size + (rest > 1 and plays(roles, full[size], JOINT))]
        return size == 1 or not plays(roles, after, SEQUEL_START)
    if is_end and size > 1 and (is_law or plays(roles, full[rest - 1], JOINT)):
        return True
    is_abridged = taken == size and short[0] == full[0] and rest > 1
    if is_law:  # 国安法 is 国家安全法, but 刑法 is not 刑事诉讼法.
        return is_abridged and size - common > 1
    is_abridged &= short[-1] >= FIRST_IDEOGRAPHIC and not plays(roles, short[-1], PERIODICAL_END)
    return is_abridged and 2 * size <= len(full) + 1


@hot
def _tie_short_forms(
    mentions: Mentions, distinct: Array, names: Strings, facts: tuple[Array, Array, Array], roles: Array
) -> None:
    """A short form follows its full name, unless it stands in the headline. The nearest full name wins."""
    starts, ends, owners, _, heads, ties = mentions
    (codes, bounds), (is_han, in_headline, in_list) = names, facts
    for place, short in enumerate(distinct):
        if heads[short] != short or bounds[short] == bounds[short + 1] or not is_han[bounds[short]]:
            continue
        step = 1 if in_headline[short] else -1
        for other in range(place + step, place + step * _NAMES_SEARCHED, step):
            if not 0 <= other < len(distinct) or owners[distinct[other]] != owners[short]:
                break
            full = distinct[other]
            if (in_list[short] and 0 <= starts[short] - ends[full] <= _LIST_GAP) or heads[full] == short:
                continue
            if _shortens(
                codes[bounds[short] : bounds[short + 1]], codes[bounds[full] : bounds[full + 1]], roles
            ):
                heads[short], ties[short] = full, SHORT_FORM
                break
