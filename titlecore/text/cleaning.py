"""The rules of the reading view. Each gives the edits that take one kind of noise out of a text."""

import re
import unicodedata
from collections.abc import Callable, Iterator

from titlecore.text import html_fields, noise, wrapping
from titlecore.text.edits import Edit
from titlecore.text.wrapping import WIDE

_HAN = "\u2e80-\u2fdf\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_NUMERALS = "〇零一二三四五六七八九十"
_UNSPACED_SCRIPTS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # These part their words with U+200B.
_SELECTORS = "\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef"  # They mean nothing to a Chinese word.
_INVISIBLE = re.compile(
    f"[{noise.ZERO_WIDTH}{_SELECTORS}](?<![^{WIDE}][{_SELECTORS}])(?<![{_UNSPACED_SCRIPTS}]\u200b)"
    f"(?:(?<=\xad)[ \r]*+\n|[{noise.ZERO_WIDTH}{_SELECTORS}]*+)"
)
# Malayalam's chillu letters, as they were typed before Unicode had them.
_CHILLUS = {f"{letter}\u0d4d\u200d": chillu for letter, chillu in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)}
_VARIANT = re.compile(
    "|".join([f"[{noise.LIGATURES}]", f"[う-ほウ-ホｳ-ﾎ][{noise.VOICING_MARKS}]", *_CHILLUS])
)
# In a reference, which has a mark such as [J], dots part the author, the title and the source.
_DOT = re.compile(
    rf"．(?<=[{_HAN}A-Z].)(?=[{_HAN}]|[A-Z]．)(?![{_NUMERALS}]+[\d倍成亿億万萬％%米公])"
    r"(?![^。\n]{0,80}[\[［〔][A-Z/]{1,5}[]］〕])"
)
_LONGEST_NAME = 20
_GAP = f"[{noise.BLANKS}]++"
_CHINESE = f"[{WIDE}“”‘’—…·‧]"
# Beside Chinese, between lone characters, and inside a number.
_SPACE = re.compile(
    rf"(?<={_CHINESE}){_GAP}|(?<![{noise.BLANKS}]){_GAP}(?={_CHINESE})"
    r"|(?<=\S)(?<![!-~]{2}) (?=\S(?![!-~]))|(?<=\d) (?=%|[.:/] \d)|(?<=\d [.:/]) (?=\d)"
)
_LETTER_SPACED = re.compile(
    rf"[{noise.BLANKS}](?<=[{WIDE}].)(?:(?!\s)[{WIDE}][{noise.BLANKS}]){{3,}}(?=[{WIDE}])"
)
_DOUBLED = re.compile(
    "|".join(
        f"{opener}(?: ?{opener}){{1,2}}[^{opener}{closer}]{{1,100}}+{closer}(?: ?{closer}){{1,2}}"
        for opener, closer in zip(noise.DOUBLED_OPENERS, noise.DOUBLED_CLOSERS, strict=True)
    )
)


def _deleted(pattern: re.Pattern[str], text: str) -> Iterator[Edit]:
    return ((*found.span(), "") for found in pattern.finditer(text))


def _spellings(text: str) -> Iterator[Edit]:
    for found in _VARIANT.finditer(text):
        yield *found.span(), _CHILLUS.get(found[0]) or unicodedata.normalize("NFKC", found[0])


def _middle_dots(text: str) -> Iterator[Edit]:
    """As in 安娜．卡列尼娜. A writer who has no 。 may end sentences with such dots."""
    if "。" in text or (len(text) <= _LONGEST_NAME and not text.endswith("．")):
        yield from ((*found.span(), "‧") for found in _DOT.finditer(text))


def _letter_spaces(text: str) -> Iterator[Edit]:
    for run in _LETTER_SPACED.finditer(text):
        yield from ((at, at + 1, "") for at in range(run.start(), run.end(), 2))


def _doubled_marks(text: str) -> Iterator[Edit]:
    for found in _DOUBLED.finditer(text):
        span = found[0]
        marks = "«»" if span[0] in "<＜" else span[0] + span[-1]
        yield found.start(), found.end() - len(span.lstrip(span[0] + " ")), marks[0]
        yield found.start() + len(span.rstrip(span[-1] + " ")), found.end(), marks[1]


# In order, each with the noise that calls for it. Tags come twice, since they may have been escaped.
RULES: list[tuple[int, Callable[[str], Iterator[Edit]]]] = [
    (noise.MARKUP, html_fields.line_ends),
    (noise.MARKUP, html_fields.tags),
    (noise.MARKUP, html_fields.entities),
    (noise.MARKUP, html_fields.tags),
    (noise.INVISIBLE, lambda text: _deleted(_INVISIBLE, text)),
    (noise.SPACED, lambda text: _deleted(_SPACE, text)),
    (noise.LETTER_SPACED, _letter_spaces),
    (noise.DOUBLED, _doubled_marks),
    (noise.HYPHENS, wrapping.hyphens),
    (noise.WRAPS, wrapping.wraps),
    (noise.BROKEN_MARKS, wrapping.breaks_in_marks),
    (noise.SPELLING, _spellings),
    (noise.DOTS, _middle_dots),
]
