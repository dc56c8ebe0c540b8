"""A MARC 21 or UNIMARC record's fields as a document: the title proper, and the summary as its text."""

import re
import unicodedata

from titlecore.formats.decoding import UNDECODED
from titlecore.formats.faults import BadRecord
from titlecore.formats.input_file import InputFile
from titlecore.formats.wrapping import WIDE
from titlecore.records import Document

# A tag and its (code, value) subfields; a control field's code is "".
Field = tuple[str, list[tuple[str, str]]]
TAGS = frozenset(("001", "008", "010", "020", "041", "100", "101", "200", "245", "330", "520", "880"))

_NON_SORTING = re.compile("[\x88\x89\x98\x9c\u200e\u200f\u202a-\u202e]")
_BRACKETED_ARTICLE = re.compile(r"^(?:<<([A-Za-zÀ-ɏ' ]{1,8})>>|¬([^¬]{1,8})¬)")
_WORD_SPACE = re.compile(f"(?<=[{WIDE}])\\s+(?=[{WIDE}])")
_ABBREVIATION = re.compile(r"(?:\.\.|(?:^|[\s.])[A-Z]|\b(?:Inc|Ltd|Co|Jr|Sr|etc))\.$")
_DOUBLE_ENCODED = re.compile("[Â-ï][\x80-\xbf]")


def title_proper(raw: str) -> str:
    """Without the punctuation that leads to the next subfield, non-sorting marks, or spaces between Han."""
    title = _BRACKETED_ARTICLE.sub(lambda found: found[1] or found[2], _clean(raw))
    title = re.sub(
        r"\s*\[(?:electronic resource|sound recording|videorecording|microform|专著|專著)\]", "", title
    )
    title = title.rstrip(" /:;=,／：；＝，\u3000")
    if not _ABBREVIATION.search(title):
        title = title.removesuffix(".").removesuffix("．").rstrip()
    return _WORD_SPACE.sub("", title)


def _clean(value: str) -> str:
    if not _DOUBLE_ENCODED.search(value):  # There, the same codes are parts of characters.
        value = _NON_SORTING.sub("", value)
    return " ".join(filter(None, re.split("[ \t\r\n]", unicodedata.normalize("NFC", value))))


def _values(fields: list[Field], tag: str, code: str) -> list[str]:
    return [value for each, subfields in fields if each == tag for key, value in subfields if key == code]


def _first(fields: list[Field], tag: str, code: str) -> str:
    return next(iter(_values(fields, tag, code)), "")


def _in_original_script(fields: list[Field]) -> list[Field]:
    """The 880 fields, under the tags that they are linked to."""
    return [(_first([field], "880", "6").strip()[:3], field[1]) for field in fields if field[0] == "880"]


def _undoubled(title: str) -> str | None:
    """The title as it was meant, if its UTF-8 was encoded twice before the file was made."""
    try:
        return title.encode("latin-1").decode() if _DOUBLE_ENCODED.search(title) else None
    except UnicodeError:
        return None


def document(fields: list[Field], position: object, infile: InputFile) -> Document:
    original = _in_original_script(fields)
    if any(tag == "245" for tag, _ in fields + original):
        linked = _first(original, "245", "a") and original
        main = linked or fields
        raw = _first(main, "245", "a") or _first(main, "245", "k") or _first(main, "245", "p")
        summaries = _values(original, "520", "a") or _values(fields, "520", "a")
        language = _first(fields, "008", "")[35:38].strip(" |^#") or _first(fields, "041", "a")[:3]
        others = {
            "subtitle": _first(main, "245", "b"),
            "part": " ".join(_values(main, "245", "n") + _values(main, "245", "p")),
            "romanised_title": _first(fields, "245", "a") if linked else "",
            "author": _first(original, "100", "a") or _first(fields, "100", "a"),
            "isbn": _first(fields, "020", "a"),
        }
        infile.note_fields(id="001", title="245$a or its 880", text="520$a", language="008")
    else:
        raw = _first(fields, "200", "a")
        summaries = _values(fields, "330", "a")
        language = _first(fields, "101", "a")
        others = {
            "subtitle": _first(fields, "200", "e"),
            "part": " ".join(_values(fields, "200", "h") + _values(fields, "200", "i")),
            "author": _first(fields, "200", "f"),
            "isbn": _first(fields, "010", "a"),
        }
        infile.note_fields(id="001", title="200$a", text="330$a", language="101$a")
    if not (title := title_proper(raw)):
        raise BadRecord("no title", "it has no 245$a or 200$a")
    # A fault outside the title is marked rather than let cost the record.
    text, damage = UNDECODED.subn("\ufffd", "\n".join(map(_clean, summaries)))
    meta: dict[str, object] = {
        key: UNDECODED.sub("\ufffd", title_proper(value)) for key, value in others.items()
    }
    meta |= {"undecodable_bytes": damage or None, "repaired_title": _undoubled(title)}
    return infile.document(
        position, title, text, id=_first(fields, "001", "").strip(), language=language, meta=meta
    )
