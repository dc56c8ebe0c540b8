"""Rewrites tagged text as other writers might have written it. The titles stay titles."""

import functools
import itertools
import re
from collections.abc import Container, Iterator, Sequence
from random import Random
from typing import NamedTuple

from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.learned.tagged_text import Edit, TaggedText
from titlecore.tagging.marks import STOP

_SENTENCE_END = re.compile(f"[。！？!?\n{chr(STOP)}][\\s」』”]*")
_PUNCTUATION = re.compile(r"[^\w\n\u2029·]+")
_HAN_RUN = re.compile("[\u4e00-\u9fff]{2,}")


class _Patterns(NamedTuple):
    """Of one language, for text as it is written. `opening` and `closing` are its usual title marks."""

    opening: str
    closing: str
    title_marks: re.Pattern[str]
    touching: list[str]
    as_quotes: dict[int, int]
    clause_end: re.Pattern[str]
    periodical: re.Pattern[str]


@functools.cache
def _patterns(code: str) -> _Patterns:
    marks = LANGUAGES[code].marks
    usual = marks.titles[:2]
    return _Patterns(
        usual[0][0],
        usual[0][1],
        re.compile(f"[{''.join(marks.titles)}]+"),
        [pair[::-1] for pair in usual],
        str.maketrans("".join(usual), marks.quotations[0] * len(usual)),
        re.compile(rf"[，,；;：:。！？!?（(）)\s{marks.comma}]+"),
        re.compile(f"(?:{LANGUAGES[code].periodical_name})$"),
    )


def without_marks(tagged: TaggedText, random: Random) -> TaggedText:
    """Where two titles would touch, something else comes between them."""
    separator, own = random.choice("、、，  "), _patterns(tagged.language)
    return tagged.edited(
        Edit.plain(*marks.span(), separator if marks[0] in own.touching else "")
        for marks in _outside_titles(own.title_marks, tagged)
    )


def with_closing_title(tagged: TaggedText, title: str, random: Random) -> TaggedText:
    """Appends a real title in title marks, so that place alone does not make a footer."""
    end, own = len(tagged.text), _patterns(tagged.language)
    opening = random.choice(["", " ", "\n"]) + own.opening
    return tagged.edited(
        [Edit.plain(end, end, opening), Edit.title(end, end, title), Edit.plain(end, end, own.closing)]
    )


def with_quotation_marks(tagged: TaggedText) -> TaggedText:
    return tagged._replace(text=tagged.text.translate(_patterns(tagged.language).as_quotes))


def without_punctuation(tagged: TaggedText, random: Random) -> TaggedText:
    """As in transcribed speech and hasty posts, which have spaces or nothing in its place."""
    gap = random.choice(["", " "])
    return tagged.edited(
        Edit.plain(*run.span(), gap if run.start() and run.end() < len(tagged.text) else "")
        for run in _outside_titles(_PUNCTUATION, tagged)
    )


def numbered(tagged: TaggedText, random: Random) -> TaggedText:
    """Its clauses as the items of a list, whose numbers are no part of any title."""
    gap, stop = random.choice([" ", " ", "，", "；"]), random.choice(".、，,")
    ends = [
        each.span()
        for each in _outside_titles(_patterns(tagged.language).clause_end, tagged)
        if 0 < each.start() < len(tagged.text) - 3
    ]
    items = (Edit.plain(*span, f"{gap}{number}{stop}") for number, span in enumerate(ends, 2))
    return tagged.edited([Edit.plain(0, 0, f"1{stop}"), *items])


def sentences(tagged: TaggedText, random: Random, cut_share: float = 1.0) -> Iterator[TaggedText]:
    """The text in pieces, cut after `cut_share` of its sentences."""
    ends = [end.end() for end in _outside_titles(_SENTENCE_END, tagged) if random.random() < cut_share]
    for start, end in itertools.pairwise([0, *ends, len(tagged.text)]):
        first, last = start, end
        while first < last and tagged.is_blank(first):
            first += 1
        while first < last and tagged.is_blank(last - 1):
            last -= 1
        if last - first > 1:
            yield tagged.cut(first, last)


def fragment(tagged: TaggedText, random: Random) -> TaggedText:
    """One or two clauses. If the text has titles, one of them is in the fragment."""
    size, titles = len(tagged.text), tagged.titles()
    breaks = [
        (0, 0),
        *(each.span() for each in _outside_titles(_patterns(tagged.language).clause_end, tagged)),
        (size, size),
    ]
    clauses = [(start, end) for (_, start), (end, _) in itertools.pairwise(breaks) if start < end]
    if not clauses:
        return tagged
    at = random.choice(titles or clauses)[0]
    first = last = max(i for i, (start, _) in enumerate(clauses) if start <= at)
    if random.random() < 0.25:
        first = max(first - 1, 0)
    elif random.random() < 0.33:
        last = min(last + 1, len(clauses) - 1)
    return tagged.cut(clauses[first][0], clauses[last][1])


def as_sentence(tagged: TaggedText, random: Random) -> TaggedText:
    end = len(tagged.text)
    return tagged.edited([Edit.plain(end, end, random.choice("。。？！"))])


def with_footer(tagged: TaggedText, other: str, random: Random) -> TaggedText:
    """Appends a few characters of an `other` text in title marks, as no title."""
    end, words = len(tagged.text), random.choice(_HAN_RUN.findall(other) or ["全文"])
    space, trail = random.choice(["", " ", "\n"]), random.choice(["", "", "...", "…", "……", ">>"])
    opening, closing, *_ = _patterns(tagged.language)
    return tagged.edited(
        [Edit.plain(end, end, f"{space}{opening}{words[: random.randint(2, 7)]}{trail}{closing}")]
    )


def with_subtitles(tagged: TaggedText, random: Random) -> TaggedText:
    """Gives each title's first mention an invented subtitle, so that its other mentions are short forms."""
    firsts = {tagged.text[start:end]: (start, end) for start, end in reversed(tagged.titles())}
    names = list(firsts)
    return tagged.edited(
        sorted(Edit.title(*span, f"{name}：{random.choice(names)[::-1]}") for name, span in firsts.items())
    )


def with_namesake(tagged: TaggedText, titles: Container[str], random: Random) -> TaggedText:
    """Appends some of its plain words as a title: one of `titles` if there is one, or else any."""
    runs = _HAN_RUN.findall(tagged.text)
    phrases = [run[i : i + size] for run in runs for size in (2, 3, 4) for i in range(len(run) - size + 1)]
    if not phrases:
        return tagged
    end, name = len(tagged.text), random.choice([each for each in phrases if each in titles] or phrases)
    return tagged.edited([Edit.plain(end, end, "\n"), Edit.title(end, end, name)])


def with_other_titles(tagged: TaggedText, titles: Sequence[str], random: Random) -> TaggedText:
    """So that a context is learned apart from the name in it. Periodicals have contexts of their own."""
    own = {span: tagged.text[slice(*span)] for span in tagged.titles()}
    periodical = _patterns(tagged.language).periodical
    others = {name: random.choice(titles) for name in own.values() if not periodical.search(name)}
    return tagged.edited(Edit.title(*span, others[name]) for span, name in own.items() if name in others)


def _outside_titles(pattern: re.Pattern[str], tagged: TaggedText) -> Iterator[re.Match[str]]:
    for match in pattern.finditer(tagged.text):
        if not tagged.tags[match.start() : match.end()].strip("O?~"):
            yield match
        else:  # A title may start or end with punctuation.
            for part in re.compile("[O?~]+").finditer(tagged.tags, *match.span()):
                yield from pattern.finditer(tagged.text, *part.span())
