"""The titles in lists of references, which a citation style sets apart by their place in an entry."""

import re

import numpy as np

from titlecore.kernels.jit import Array, compiled
from titlecore.tagging.marks import LONGEST
from titlecore.tagging.passages import Passages
from titlecore.text.codes import gather

# These read folded text, which has small letters and narrow punctuation. Each group is a title.
_WORDS = r"(?:[^.。\[\]\n\u2029]|(?<=\d)\.(?=\d))"  # A point may stand in a number.
_TITLE = rf"(?!(?<=\d\.)\d)([^\s.。\[\]]{_WORDS}{{1,{LONGEST - 1}}}?) *"
_PERIODICAL = r"([^\W\d][^.。,:(\n\u2029]{1,60}?) *"
_MEDIUM = r"(?:/(?:ol|cd|dk|mt))?"
_YEAR = r"(?:1[5-9]|20)\d\d"
_AUTHOR = r"(?:[^\W\d]{2,4}(?:等|主?编|著|译)*|[^\W\d]{2,16}(?:[部局会院所]|中心)|[a-z][a-z .'-]{1,30})"
_STYLES = (
    # GB/T 7714: Author. Title[J]. Periodical, 2015. The letter says what kind of source it is.
    re.compile(
        rf"[.。] *{_TITLE}\[(?=[^\[\n\u2029]{{2,100}}?[,.。(] *{_YEAR}(?![\d年]))"
        rf"(?:[mdcag]{_MEDIUM}\] *[.。,/]|[jn]{_MEDIUM}\] *[.。,](?: *{_PERIODICAL}[,(.])?)"
    ),
    # APA: Author (2006). Title. Periodical, 68(2), 41-104. Or else, after the title, Place: Publisher.
    re.compile(
        rf"(?:^|(?<=[\u2029、,&.\]]))\s?{_AUTHOR} ?\({_YEAR}[a-z]?\)[.。] *{_TITLE}(?:\([^()\n]{{1,30}}\))?"
        rf"[.。] *(?:{_PERIODICAL}, *\d+(?:\(\d|, *\d+[-–]\d)"
        rf"|[^\W\d]{{2,8}}: ?\w{{2,20}}[.。]? *(?![^\n\u2029]))",
        re.MULTILINE,
    ),
)
_BRACKET, _PARENTHESIS, _FULL_STOP, _POINT, _ZERO, _NINE, _A, _Z = map(ord, "[)。.09az")


def cited_titles(passages: Passages) -> tuple[Array, Array]:
    """Their starts and ends. A title that has marks of its own is left to those."""
    codes, bounds = passages.codes, passages.bounds
    citing = np.flatnonzero(_may_cite(codes, bounds))
    texts = gather(codes, bounds[citing], bounds[citing + 1]).decode()
    spans = [
        (origin + entry.start(group), origin + entry.end(group))
        for origin, text in zip(bounds[citing].tolist(), texts, strict=True)
        for style in _STYLES
        for entry in style.finditer(text)
        for group in (1, 2)
        if entry[group] and not (entry[group][0] in "《〈「“" and entry[group][-1] in "》〉」”")
    ]
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T.copy()
    return starts, ends


@compiled
def _may_cite(codes: Array, bounds: Array) -> Array:
    """Whether each passage has a letter after a bracket, or a year in parentheses before a stop."""
    found = np.zeros(len(bounds) - 1, np.bool_)
    for passage in range(len(found)):
        for i in range(np.uint64(bounds[passage] + 2), np.uint64(bounds[passage + 1] - 1)):
            if codes[i] == _BRACKET:
                found[passage] |= _A <= codes[np.int64(i) + 1] <= _Z
            elif codes[i] == _PARENTHESIS and np.int64(codes[np.int64(i) + 1]) in (_FULL_STOP, _POINT):
                found[passage] |= _ZERO <= codes[np.int64(i) - 2] <= _NINE
    return found
