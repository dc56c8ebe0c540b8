"""Bytes to text. chardet names the encoding, unless `--encoding` does.

Bytes that cannot be decoded become lone surrogates. No document may hold one, so they cost their record.
"""

import codecs
import functools
import re

from titlecore.formats.faults import BadRecord

UNDECODED = re.compile("[\ud800-\udfff]")
# What is labelled with the narrow name is, in practice, written in the wide one.
_WIDER = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
    "utf-8-sig": "utf-8",
}
# A sample or a declaration may also understate these. A user who names one means it.
_UNDERSTATED = {
    "ascii": "utf-8",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "big5hkscs": "cp950",
    "shift_jis_2004": "cp932",
}
_DECLARATION = re.compile(
    rb"""<\?xml[^>]{0,100}?encoding\s*=\s*["']([\w-]+)|<meta\s[^>]{0,200}?charset\s*=\s*["']?([\w-]+)""", re.I
)
# The middle of a run of ASCII says nothing of the encoding. It goes in fours, to keep UTF-32 aligned.
_ASCII_RUN = re.compile(rb"([\t-\r -~]{2})(?:[\t-\r -~]{4})+([\t-\r -~]{2})")
_SEPARATORS = bytes.maketrans(b"\x01\x1e", b"\t\n")  # chardet takes them for signs of a binary file.
_SAMPLE_BYTES = 512  # One bad byte in the sample rules out the true encoding, so the sample is small.
_MIN_CONFIDENCE = 0.02  # Less is what chardet gives to a code page that merely has every byte.


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    data, at = error.object, error.start
    if error.encoding in ("cp950", "big5hkscs"):  # Each has characters that the other lacks.
        for other in ("cp950", "big5hkscs"):
            if len(character := data[at : at + 2].decode(other, "replace")) == 1 and character != "\ufffd":
                return character, at + 2
    if error.encoding == "gb18030" and data[at] == 0x80:
        return "€", at + 1
    end = error.end if error.encoding.startswith("utf") else at + 1
    return "".join(chr(0xDC00 + byte) for byte in data[at:end]), end


_MARK = "titlecore.mark"
codecs.register_error(_MARK, _mark)


def widest(name: str | None) -> str | None:
    """Python's name for the widest form of an encoding; None if it is unknown."""
    try:
        found = codecs.lookup((name or "").lower().removeprefix("x-")).name
        b"a".decode(found, "replace")
    except (LookupError, ValueError):
        return None
    return _WIDER.get(found, found)


def guess(data: bytes) -> str | None:
    """The encoding that chardet finds in `data`; None if it is not sure."""
    return _guess(_ASCII_RUN.sub(rb"\1\2", data).translate(_SEPARATORS)[: _SAMPLE_BYTES + 1])


@functools.lru_cache(256)  # A job looks at a file's head several times.
def _guess(sample: bytes) -> str | None:
    import chardet

    found = chardet.detect(
        sample,
        max_bytes=_SAMPLE_BYTES,
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        no_match_encoding=None,
    )
    return _presumed(found["encoding"]) if found["confidence"] >= _MIN_CONFIDENCE else None


def _presumed(name: str | None) -> str | None:
    return (name := widest(name)) and _UNDERSTATED.get(name, name)


def choose(data: bytes, forced: str | None = None, declared: str | None = None) -> str:
    """The encoding to read `data` in. Declarations are often wrong, so they rank below chardet's answer."""
    name = widest(forced) or guess(data)
    if name in ("utf-16", "utf-32"):
        return name + ("-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le")
    if not name and not declared and (found := _DECLARATION.search(data, 0, 8192)):
        declared = (found[1] or found[2]).decode()
    return name or _presumed(declared) or "utf-8"


def decoder(encoding: str) -> codecs.IncrementalDecoder:
    return codecs.getincrementaldecoder(encoding)(_MARK)


def decode(data: bytes, encoding: str) -> str:
    return data.decode(encoding, _MARK).removeprefix("\ufeff")


def mended(text: str) -> tuple[str, int]:
    """Long extracted text survives a few bad bytes: each becomes U+FFFD, and their number is returned."""
    repaired, count = UNDECODED.subn("\ufffd", text)
    if count and count * 100 > len(text):
        raise BadRecord("bad encoding", f"{count} bytes cannot be decoded; --encoding names another encoding")
    return repaired, count
