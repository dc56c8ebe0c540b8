"""Joins lines that were broken at a fixed width, so that a title across a line end is whole again."""

import itertools
import re
from collections.abc import Iterator

from titlecore.text.edits import Edit, rewritten

WIDE = "\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
_UNSPACED = re.compile(f"[{WIDE}“”‘’—…·]")
_HAN = re.compile(f"[{WIDE}]")
_SENTENCE_ENDS, _AFTER_AN_END = tuple("。！？.!?：:；;…।"), "”’」』）)\"'"
_INNER_STOP = re.compile(r"[。।]|\. (?<=\w\w\. )\w")
_PUNCTUATION = re.compile("[，。！？,.!?।]")
_NEW_ITEM = re.compile(r"【|[-*•] |\d+[.)] ")
_LINE = re.compile(r"(?<![^\r\n])([^\S\r\n]*+)(\S(?:[^\r\n]*\S)?)")  # Its indent, and its text.
WIDEST_LONE = 80  # Columns, of a text that is wrapped only once.
OPENERS, CLOSERS = "《〈«「『“", "》〉»」』”"
_BROKEN_PAIR = re.compile(
    "|".join(
        f"{opener}[^{opener}{closer}{stops}\n\f]{{0,40}}+[\n\f][^{opener}{closer}{stops}]{{0,60}}+{closer}"
        for opener, closer, stops in zip(
            OPENERS, CLOSERS, ["。"] * 2 + ["。！？.!?"] + ["。！？"] * 3, strict=True
        )
    )
)
# A number is a page's only if it has a line to itself, between two parts of the title.
_BREAK = re.compile(
    rf"(?<![\s{OPENERS}])[^\S\n\f]*+[\n\f][-—·第\s]*+\d{{1,4}}[-—·页頁 \r]*+[\n\f]\s*+(?![{CLOSERS}])"
    r"|[^\S\n\f]*+[\n\f]\s*+"
)
_WORD = re.compile(f"[^\\W{WIDE}]+(?:-[^\\W{WIDE}]+)*")
_DIVIDED = re.compile(
    rf"(?<![^\W{WIDE}])(?<!-)(?P<head>(?>{_WORD.pattern}))"
    rf"(?P<break>[-‐][^\S\n]*+\n\s*+)(?=(?P<tail>{_WORD.pattern}))"
)
_SUSPENDED = re.compile(r"(?:and|or) \w+-|(?:und|oder) ")  # As in "short- and long-term".
_COMPOUND = re.compile(
    "(?:all|best|cross|half|high|long|non|self|short|well|two|three|five|eight|(?:twen|thir|for|fif|six)ty)-.*"
    "|.{3,}-(?:backed|based|known|led|making|month|old|owned|related|run|term|week|year)"
)


def joint(before: str, after: str) -> str:
    """What stood where a line was broken: nothing in Chinese, a space between words."""
    edge = before[-1:] + after[:1]
    is_unspaced = _UNSPACED.search(edge) or re.fullmatch(r"\d[\d.,:%]|[.,:]\d", edge)
    unspaced = _HAN.search(edge) or (is_unspaced and _HAN.search(before[-8:] + after[:8]))
    return "" if unspaced or len(edge) < 2 else " "


def unwrapped_paragraph(text: str) -> str:
    lines = [line for each in text.split("\n") if (line := each.strip())]
    return "".join(line + joint(line, after) for line, after in zip(lines, [*lines[1:], ""], strict=False))


def one_line(text: str) -> str:
    """As a browser shows the text of a block."""
    return re.sub(r"[ \t]+", " ", unwrapped_paragraph(text))


def _ends_sentence(line: str) -> bool:
    return line.rstrip(_AFTER_AN_END).endswith(_SENTENCE_ENDS)


def _columns(line: str) -> int:
    """As the line was measured when it was wrapped: two columns for what is not ASCII."""
    return 2 * len(line) - len(line.encode("ascii", "ignore")) if _HAN.search(line) else len(line)


def _full_width(lines: list[str], widths: list[int]) -> int | None:
    """The width from which a line counts as full; None if the text is not wrapped."""
    widest = sorted(widths)[-1 - len(lines) // 20]
    chinese = len([*filter(_HAN.search, lines)]) > len(lines) / 2
    least = widest - (max(4, widest // 12) if chinese else max(12, widest // 5))
    full = [line for line, width in zip(lines[:-1], widths, strict=False) if width >= least]
    if not (16 if chinese else 30) <= widest <= 240 or len(full) < len(lines) / 4:
        return None
    # A list of headlines has lines of one length too, but no sentences. A lone full line may be a caption.
    is_prose = (chinese and _ends_sentence(lines[-1])) or any(map(_INNER_STOP.search, lines))
    fewest = 1 if widest <= WIDEST_LONE and (len(lines) == 2 or any(map(_PUNCTUATION.search, full))) else 2
    ended = sum(map(_ends_sentence, full)) if is_prose else len(full)
    return least if len(full) - ended >= max(fewest, ended) else None


def wraps(text: str) -> Iterator[Edit]:
    """The ends of the full lines of a hard-wrapped text. A wider gap than is usual starts a paragraph."""
    found = list(_LINE.finditer(text))
    lines, widths = [each[2] for each in found], [_columns(each[0]) for each in found]
    if len(lines) < 2:
        return
    # Some tools wrap by columns and some by characters. The right measure makes more lines equal.
    counted = [2 * len(each[0]) for each in found]
    if _HAN.search(text) and counted.count(max(counted)) > widths.count(max(widths)):
        widths = counted
    if not (least := _full_width(lines, widths)):
        return
    gaps = [
        (len(re.findall(r"\r\n?|\n", text[a.end() : b.start()])), len(b[1]))
        for a, b in itertools.pairwise(found)
    ]
    usual, last = min(gaps), max(i for i, line in enumerate(lines) if not i or _PUNCTUATION.search(line))
    last += not _ends_sentence(lines[last])  # What follows the last sentence is a list.
    for i, gap in enumerate(gaps[:last]):
        if widths[i] >= least and gap == usual and not _NEW_ITEM.match(lines[i + 1]):
            yield found[i].end(), found[i + 1].start(2), joint(lines[i], lines[i + 1])


def breaks_in_marks(text: str) -> Iterator[Edit]:
    """The ends of lines and pages inside a short pair of marks, with any page number among them."""
    for pair in _BROKEN_PAIR.finditer(text):
        for each in _BREAK.finditer(text, *pair.span()):
            yield *each.span(), joint(text[pair.start() : each.start()], text[each.end() : pair.end()])


def hyphens(text: str) -> Iterator[Edit]:
    """The words that a line end divides. A compound keeps its hyphen, unless the text has it as one word."""
    words: set[str] = set()
    for found in _DIVIDED.finditer(text):
        head, tail = found["head"], found["tail"]
        if _SUSPENDED.match(text, found.end()) or (head.islower() and tail[0].isupper()):
            continue
        words = words or set(_WORD.findall(text.lower()))
        both = f"{head}-{tail}".lower()
        is_plain = not re.search(r"\d", both) and (head.isupper() or tail == tail.lower())
        is_compound = not is_plain or both.count("-") > 1 or both in words or _COMPOUND.fullmatch(both)
        yield *found.span("break"), "-" if is_compound and (head + tail).lower() not in words else ""


def unwrapped(text: str) -> str:
    return rewritten(text, hyphens, wraps, breaks_in_marks)
