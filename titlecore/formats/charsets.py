"""Decides an encoding by judging the text that it gives, since Big5 decodes as GB18030 without an error.

Bytes that cannot be decoded become lone surrogates. No document may hold one, so they cost their record.
"""

from __future__ import annotations

import codecs
import functools
import re
from collections import Counter
from collections.abc import Iterator

from titlecore.formats import common_characters
from titlecore.formats.faults import BadRecord, NeedsOption
from titlecore.formats.streams import HEAD_BYTES, Stream, blocks

UNDECODED = re.compile("[\ud800-\udfff]")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
    (b"\x84\x31\x95\x33", "gb18030"),
)
# What is labelled with the narrow name is, in practice, written in the wide one.
_WIDER = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "utf-8-sig": "utf-8",
}
_EAST_ASIAN = ("gb18030", "cp950", "big5hkscs", "cp932", "euc_jp", "cp949")
_DECLARATION = re.compile(
    rb"""<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w-]+)|<meta\s[^>]{0,200}?charset\s*=\s*["']?([\w-]+)""", re.I
)
_HIGH_RUN = re.compile(rb"[\x80-\xff][\x30-\xff]{0,400}")
_UTF8_RUN = re.compile(rb"(?:[\xe0-\xef][\x80-\xbf]{2}){2}")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c\x7f\ud800-\udfff]")


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    data, at = error.object, error.start
    if error.encoding in ("cp950", "big5hkscs"):  # Each has characters that the other lacks.
        for other in ("cp950", "big5hkscs"):
            try:
                return data[at : at + 2].decode(other), at + 2
            except UnicodeDecodeError:
                continue
    if error.encoding == "gb18030" and data[at] == 0x80:
        return "€", at + 1
    end = error.end if error.encoding.startswith("utf") else at + 1
    return "".join(chr(0xDC00 + byte) for byte in data[at:end]), end


_MARK = "titlecore.mark"
codecs.register_error(_MARK, _mark)


def canonical(name: str | None) -> str | None:
    """Python's name for the widest form of an encoding; None if it is unknown."""
    try:
        found = codecs.lookup((name or "").lower().removeprefix("x-")).name
        b"a".decode(found, "replace")
    except (LookupError, ValueError):
        return None
    return _WIDER.get(found, found)


def declared_in(markup: bytes) -> str | None:
    found = _DECLARATION.search(markup, 0, 8192)
    return (found[1] or found[2]).decode() if found else None


def _repertoire(encoding: str, leads: range, trails: range) -> str:
    pairs = (bytes((lead, trail)) for lead in leads for trail in trails)
    return "".join(text for pair in pairs if len(text := pair.decode(encoding, "replace")) == 1)


@functools.cache
def _weights(encoding: str) -> dict[str, float]:
    """How strongly each character speaks for a decoding. One that is absent speaks against it."""
    high = range(0xA1, 0xFF)
    marks = "，。、：；？！「」『』《》〈〉（）【】“”‘’—…·‧・．－～　％／"
    weights = dict.fromkeys(map(chr, range(0xFF01, 0xFF5F)), 1.0)
    if encoding == "cp949":
        weights |= dict.fromkeys(_repertoire("euc_kr", range(0xB0, 0xC9), high), 0.3)
        return weights | dict.fromkeys(common_characters.HANGUL, 3.0) | dict.fromkeys(marks, 2.0)
    if encoding in ("cp932", "euc_jp"):
        weights |= dict.fromkeys(_repertoire("euc_jp", range(0xB0, 0xD0), high), 0.5)
        return weights | dict.fromkeys([*map(chr, range(0x3041, 0x30FD)), *marks], 1.8)
    weights |= dict.fromkeys(_repertoire("gb2312", range(0xD8, 0xF8), high), 0.0)
    weights |= dict.fromkeys(_repertoire("big5", range(0xA4, 0xC6), range(0x40, 0xFF)), 0.5)
    weights |= dict.fromkeys(_repertoire("gb2312", range(0xB0, 0xD8), high), 0.8)
    return weights | dict.fromkeys(common_characters.HAN + marks, 2.0)


def _plausibility(text: str, encoding: str) -> float:
    """The mean weight of the characters beyond ASCII: about 1.7 for Chinese prose, under 0.6 if garbled."""
    weights = _weights(encoding)
    total = count = 0.0
    for character, times in Counter(text).items():
        if character > "\x7f":
            total += times * weights.get(character, -4.0 if "\ud800" <= character <= "\udfff" else -1.0)
            count += times
    return total / count if count else 0.0


def _wide_encoding(data: bytes) -> str | None:
    """UTF-16 or UTF-32 that has no byte order mark."""
    sample = data[:4096]
    if b"\0" not in sample or len(sample) < 4:
        return None
    best, best_share = None, 0.7
    for encoding in ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"):
        text = sample[: len(sample) // 4 * 4].decode(encoding, _MARK)
        if len(_CONTROL.findall(text)) <= len(text) // 100:
            known = _weights("gb18030")
            share = sum(c < "\u0100" or c in known or "\u0900" <= c < "\u0d80" for c in text) / len(text)
            if share > best_share:
                best, best_share = encoding, share
    return best


def _is_utf8(data: bytes) -> bool:
    """True also for UTF-8 with some damage: other encodings leave more bad bytes than good characters."""
    try:
        codecs.utf_8_decode(data, "strict", len(data) < HEAD_BYTES)
    except UnicodeDecodeError:
        text = codecs.utf_8_decode(data, "ignore", False)[0]
        bad = len(data) - len(text.encode())
        wide = len(re.findall("[^\0-\u07ff]", text))
        narrow = len(text) - len(text.encode("ascii", "ignore")) - wide  # These turn up in GBK by chance.
        return 4 * wide + narrow >= 4 * bad or _has_utf8_lines(data)
    return True


def _has_utf8_lines(data: bytes) -> bool:
    lines = [line for line in data.split(b"\n") if not line.isascii()]
    return 2 * sum(_as_utf8(line) is not None for line in lines) > len(lines)


def is_mostly_utf8(data: bytes) -> bool:
    lines = [line for line in data.split(b"\n") if line.strip()]
    return 2 * sum(line.isascii() or _as_utf8(line) is not None for line in lines) > len(lines)


def _as_utf8(line: bytes) -> str | None:
    try:
        return line.decode() if _UTF8_RUN.search(line) else None
    except UnicodeDecodeError:
        return None


def _is_western(data: bytes) -> bool:
    """Accents and typographic marks stand alone or in pairs, among many more ASCII letters."""
    runs = re.findall(rb"[\x80-\xff]+", data)
    alone = sum(len(run) == 1 for run in runs)
    short = sum(len(run) <= 2 for run in runs)
    letters = len(re.findall(rb"[A-Za-z]", data))
    undefined = re.search(rb"[\0\x81\x8d\x8f\x90\x9d\xfe\xff]", data)
    return (
        not undefined
        and short >= 0.9 * len(runs)
        and alone >= 0.3 * len(runs)
        and letters >= 2 * sum(map(len, runs))
    )


def _inside_words(data: bytes, encoding: str) -> bool:
    """An accent and the letter after it can make a Han character, but one that stands among Latin letters."""
    text = data[: 4 * HEAD_BYTES].decode(encoding, _MARK)
    touching = len(re.findall(r"(?<=[A-Za-z])[^\0-\x7f]|[^\0-\x7f](?=[A-Za-z])", text))
    return 2 * touching > len(text) - len(text.encode("ascii", "ignore"))


def detect(data: bytes, declared: str | None = None) -> str | None:
    """The encoding of `data`, or None if no reading is believable. A declaration is only a hint."""
    for mark, encoding in _BOMS:
        if data.startswith(mark):
            return encoding
    if wide := _wide_encoding(data):
        return wide
    hint = canonical(declared)
    if hint and hint.startswith(("iso2022", "hz")) and data.isascii():
        return hint
    if _is_utf8(data):
        return "utf-8"
    lines = (line for line in data[: 4 * HEAD_BYTES].split(b"\n") if _as_utf8(line) is None)
    runs = _HIGH_RUN.findall(b"\n".join(lines)) or _HIGH_RUN.findall(data)
    sample = b" ".join(runs)[:4096]
    scores = {}
    for encoding in _EAST_ASIAN:
        text = codecs.getincrementaldecoder(encoding)(_MARK).decode(sample + b" ")
        scores[encoding] = _plausibility(text, encoding) + (0.3 if encoding == hint else 0.0)
        if scores[encoding] > 1.5 and len(sample) > 200:
            break
    if max(scores.values()) < 0.75 and len(data) % 2 == 0:  # Chinese in UTF-16 need hold no zero byte.
        for encoding in ("utf-16-le", "utf-16-be"):
            if _plausibility(data[:4096].decode(encoding, _MARK), encoding) > 1.1:
                return encoding
    best = max(scores, key=scores.__getitem__)
    western = _is_western(data[: 4 * HEAD_BYTES])
    if scores[best] >= (0.75 if western else 0.45) and not (western and _inside_words(data, best)):
        return best
    if hint and hint not in (*_EAST_ASIAN, "ascii", "iso8859-1", "cp1252") and not hint.startswith("utf"):
        return hint
    return "cp1252" if western else None


def choose(data: bytes, forced: str | None, declared: str | None = None) -> str | None:
    name = canonical(forced)
    if name in ("utf-16", "utf-32"):
        found = detect(data) or ""
        return found if found.startswith(name) else name + "-le"
    return name or detect(data, declared)


def unknown_encoding() -> NeedsOption:
    return NeedsOption("unknown encoding", "no known encoding gives believable text; pass --encoding")


def decode(data: bytes, encoding: str, *, mixed: bool = False) -> str:
    """If `mixed`, lines that are plainly UTF-8 are read as such."""
    if mixed and not encoding.startswith("utf") and _UTF8_RUN.search(data):
        return "".join(_as_utf8(line) or line.decode(encoding, _MARK) for line in data.splitlines(True))
    return data.decode(encoding, _MARK).removeprefix("\ufeff")


def is_binary(text: str) -> bool:
    sample = text[:4096]
    return len(_CONTROL.findall(UNDECODED.sub("", sample))) > 2 + len(sample) // 20


def mended(text: str) -> tuple[str, int]:
    """Long extracted text survives a few bad bytes: each becomes U+FFFD, and their number is returned."""
    repaired, count = UNDECODED.subn("\ufffd", text)
    if count and count * 100 > len(text):
        raise BadRecord("bad encoding", f"{count} bytes cannot be decoded; --encoding names another encoding")
    return repaired, count


class Decoder:
    """Decodes a stream. While it has met only ASCII, the choice of encoding stays open."""

    def __init__(self, stream: Stream, encoding: str, *, forced: bool) -> None:
        self.encoding = encoding
        self._stream = stream
        self._forced = forced

    def __iter__(self) -> Iterator[str]:
        is_open = not self._forced and self.encoding == "utf-8"
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK)
        first = True
        for block in self._whole_lines():
            if is_open and not block.isascii():
                is_open = False
                self.encoding = detect(block + b"\n" * 4) or "utf-8"
                decoder = codecs.getincrementaldecoder(self.encoding)(_MARK)
            if self._forced or self.encoding.startswith("utf") or not _UTF8_RUN.search(block):
                text = decoder.decode(block)
            else:  # Files get concatenated, and UTF-8 too decodes as GB18030 without an error.
                text = "".join(_as_utf8(line) or decoder.decode(line) for line in block.splitlines(True))
            yield text.removeprefix("\ufeff") if first else text
            first = False
        yield decoder.decode(b"", True)

    def _whole_lines(self) -> Iterator[bytes]:
        rest = b""
        for block in blocks(self._stream):
            cut = block.rfind(b"\n") + 1 or len(block)
            yield rest + block[:cut]
            rest = block[cut:]
        yield rest
