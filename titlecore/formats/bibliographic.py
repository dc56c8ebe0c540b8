"""A MARC 21 or UNIMARC record's fields as a document: the title proper, and the summary as its text."""

import re
from collections.abc import Iterator

from titlecore.formats import marc_works
from titlecore.formats.decoding import UNDECODED
from titlecore.formats.faults import BadRecord
from titlecore.formats.input_file import InputFile
from titlecore.formats.marc_fields import (
    Field,
    clean,
    first,
    leader,
    title_proper,
    undoubled,
    unescaped,
    values,
)
from titlecore.records import Document

TAGS = marc_works.TAGS | {"001", "008", "010", "020", "041", "100", "101", "200", "245", "330", "520", "880"}
_HAN, _KATAKANA = re.compile("[\u3400-\u9fff]"), re.compile("[ァ-ヺ]")
_EAST_ASIAN = re.compile("[\u3041-\u9fff]")


def _in_original_script(fields: list[Field]) -> list[Field]:
    """The 880 fields, under the tags that they are linked to."""
    return [(first([field], "880", "6").strip()[:3], field[1]) for field in fields if field[0] == "880"]


def _is_reading(field: Field) -> bool:
    return not any(_HAN.search(value) for _, value in field[1])


def _are_readings(fields: list[Field], linked: list[Field]) -> bool:
    """Japanese libraries put the title itself in 245, and its readings in 880, in katakana and Latin."""
    titles = values(linked, "245", "a")
    is_romanised = [not _EAST_ASIAN.search(title) for title in titles]
    is_native = bool(_EAST_ASIAN.search(first(fields, "245", "a")))
    in_katakana = [title for title in titles if _KATAKANA.search(title) and not _HAN.search(title)]
    # A romanised title has neither digits nor a word in capitals, where its original has only kana.
    is_latin = any(is_romanised) or bool(re.search(r"\d|[A-Z]{3}", first(fields, "245", "a")))
    is_latin &= not any(re.search("[0-9A-Z０-９Ａ-Ｚ]", title) for title in in_katakana)
    return bool(titles) and (is_native or (is_latin and bool(in_katakana)))


def documents(fields: list[Field], position: object, infile: InputFile) -> Iterator[Document]:
    """The record's document, unless its leader says that it describes no work."""
    status, form, _ = leader(fields)
    if status == "d":
        infile.skip("deleted record")
    elif form in "uvxyz" and not first(fields, "245", "a"):
        # MARC 21, which alone has an 008, uses x and y for holdings. UNIMARC uses them for authorities.
        infile.skip("holdings record" if form != "z" and first(fields, "008", "") else "authority record")
    else:
        yield _document(fields, position, infile)


def _document(fields: list[Field], position: object, infile: InputFile) -> Document:
    titles = (value for tag in ("245", "200", "880") for value in values(fields, tag, "a"))
    is_repaired = any(undoubled(value) != value for value in titles)
    fields = [(tag, [(code, unescaped(undoubled(value))) for code, value in each]) for tag, each in fields]
    original = _in_original_script(fields)
    if _are_readings(fields, original):
        original = [field for field in original if field[0] != "245" and not _is_reading(field)]
    if any(tag == "245" for tag, _ in fields + original):
        linked = first(original, "245", "a") and original
        main = linked or fields
        raw = first(main, "245", "a") or first(main, "245", "k") or first(main, "245", "p")
        summaries = values(original, "520", "a") or values(fields, "520", "a")
        language = first(fields, "008", "")[35:38].strip(" |^#") or first(fields, "041", "a")[:3]
        others = {
            "subtitle": first(main, "245", "b"),
            "part": " ".join(values(main, "245", "n") + values(main, "245", "p")),
            "romanised_title": first(fields, "245", "a") if linked else "",
            "author": first(original, "100", "a") or first(fields, "100", "a"),
            "isbn": first(fields, "020", "a"),
        }
        work = marc_works.of_marc21(original + fields, title_proper(raw))
        infile.note_fields(id="001", title="245$a or its 880", text="520$a", language="008")
    else:
        raw = first(fields, "200", "a")
        summaries = values(fields, "330", "a")
        language = first(fields, "101", "a")
        others = {
            "subtitle": first(fields, "200", "e"),
            "part": " ".join(values(fields, "200", "h") + values(fields, "200", "i")),
            "author": first(fields, "200", "f"),
            "isbn": first(fields, "010", "a"),
        }
        work = marc_works.of_unimarc(fields, title_proper(raw))
        infile.note_fields(id="001", title="200$a", text="330$a", language="101$a")
    if not (title := title_proper(raw)):
        raise BadRecord("no title", "it has no 245$a or 200$a")
    # A fault outside the title is marked rather than let cost the record.
    text, damage = UNDECODED.subn("\ufffd", "\n".join(map(clean, summaries)))
    meta: dict[str, object] = {
        key: UNDECODED.sub("\ufffd", title_proper(value)) for key, value in others.items()
    }
    meta |= {"undecodable_bytes": damage or None, "repaired_title": title if is_repaired else None, **work}
    return infile.document(
        position, title, text, id=first(fields, "001", "").strip(), language=language, meta=meta
    )
