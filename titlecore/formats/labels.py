"""Title spans in other tools' forms, as our own: `[start, end]` in code points, marks excluded."""

import re
from collections.abc import Iterator
from typing import Any

import orjson

from titlecore.formats.faults import BadRecord, blame

_MARKS = dict(zip("《〈「『“‘\"'＜<﹁﹃", "》〉」』”’\"'＞>﹂﹄", strict=True))
_CLUENER_TITLES = ("book", "movie", "game")
_NEUTRAL = {"neutral", "unsure", "ignore"}
# The entity types of general NER sets. Any other label is taken as a kind of title.
_NOT_TITLES = re.compile(
    "per|person|name|loc|location|address|org|organi[sz]ation|company|government|position|scene|gpe|fac|norp"
    "|date|time|money|percent|quantity|ordinal|cardinal|event|law|language|product|misc|author|artist|actor"
    "|director|singer|n[rst]|not.?(a.?)?title|non.?title|人名|地名|机构|機構|时间|時間|作者"
)
Span = list[int]


def may_hold(keys: tuple[str, ...]) -> bool:
    return "label" in keys or "annotations" in keys


def kind_of(label: str) -> str | None:
    """`titles`, `neutral`, or None for a label such as PER."""
    label = label.lower()
    return "neutral" if label in _NEUTRAL else None if _NOT_TITLES.fullmatch(label) else "titles"


def without_marks(text: str, start: int, end: int) -> Span:
    """Drops spaces and marks round a title, but not the marks of one that only begins or ends with some."""
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    inner = text[start + 1 : end - 1]
    opener, closer = text[start : start + 1], text[end - 1 : end]
    if inner and _MARKS.get(opener) == closer and inner.find(closer) >= inner.find(opener):
        if closer not in inner or (opener in inner and opener != closer):
            return [start + 1, end - 1]
    elif opener == "《" and "》" not in text[start:end]:
        return [start + 1, end]
    elif closer == "》" and "《" not in text[start:end]:
        return [start, end - 1]
    return [start, end]


def in_cell(cell: str, text: str) -> Any:
    """The spans in a table's cell: offsets, or titles between `|` or line breaks, wherever they stand."""
    if re.match(r"\s*\[\s*[\[\](){]", cell):
        return cell.strip() if "{" in cell else cell.strip().replace("(", "[").replace(")", "]")
    names = [name for each in re.split(r"[|\n]", cell) if (name := each.strip())]
    if missing := [name for name in names if name not in text]:
        raise BadRecord(
            "bad labels",
            f"{missing[0][:80]!r} is not in the text; put | between titles, or give [[start, end], …]",
        )
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return [without_marks(text, *found.span()) for found in re.finditer(longest_first, text)] if names else []


def normalise(meta: dict[str, Any], text: str, *, required: bool) -> None:
    """Puts `titles` and `neutral` in `meta`. Unless `required`, a record without good labels is left be."""
    try:
        key, spans = _spans(meta, text)
        found: dict[str, list[Span]] = {"titles": [], "neutral": []}
        for kind, start, end in spans:
            if type(start) is not int or type(end) is not int or not 0 <= start < end <= len(text):
                raise BadRecord("bad labels", f"[{start}, {end}] is no span in {len(text)} characters")
            span = [start, end] if key == "titles" else without_marks(text, start, end)
            if kind and span[0] < span[1] and span not in found[kind]:
                found[kind].append(span)
    except (BadRecord, TypeError, ValueError, KeyError, AttributeError) as error:
        fault = blame(error, BadRecord("bad labels", f"spans are not in a known form: {error!r}"))
        if required:
            raise fault from None
    else:
        if required or any(found.values()) or key == "annotations" or _is_cluener(meta[key]):
            if required:
                del meta[key]
            meta.update((kind, sorted(spans)) for kind, spans in found.items())


def _is_cluener(label: Any) -> bool:
    return isinstance(label, dict) and bool(label)


def _spans(meta: dict[str, Any], text: str) -> tuple[str, Iterator[tuple[str | None, int, int]]]:
    # A table's cell holds its spans as JSON text.
    meta = {
        key: orjson.loads(value) if isinstance(value, str) and value.startswith(("[", "{")) else value
        for key in ("titles", "neutral", "annotations", "label")
        if (value := meta.get(key)) is not None
    }
    if meta.get("titles") is not None:
        return "titles", _own(meta, text)
    if isinstance(meta.get("annotations"), list):
        done = [each for each in meta["annotations"] if not each.get("was_cancelled")]
        if not done:
            raise BadRecord("no labels", "the task has no finished annotation")
        return "annotations", _label_studio(
            [each["value"] for each in done[-1]["result"] if "value" in each], text
        )
    label = meta.get("label")
    if isinstance(label, dict):
        return "label", _cluener(label, text)
    if isinstance(label, list) and all(isinstance(each, dict) for each in label):  # Label Studio's JSON-MIN
        return "label", _label_studio(label, text)
    if isinstance(label, list):  # doccano
        return "label", ((kind_of(name), start, end) for start, end, name in label)
    raise BadRecord("no labels", 'expected "titles": [[start, end], …], or CLUENER or Label Studio labels')


def _own(meta: dict[str, Any], text: str) -> Iterator[tuple[str, int, int]]:
    for kind in ("titles", "neutral"):
        spans = meta.get(kind)
        if spans is not None and not isinstance(spans, list):
            raise BadRecord("bad labels", f"{kind!r} is not a list")
        for span in spans or []:
            start, end = (span["start"], span["end"]) if isinstance(span, dict) else span
            if type(start) is int and type(end) is int and 0 <= start < end - 2 and end <= len(text):
                inner = text[start + 1 : end - 1]
                if text[start] + text[end - 1] == "《》" and "《" not in inner and "》" not in inner:
                    start, end = start + 1, end - 1
            yield kind, start, end


def _cluener(label: dict[str, Any], text: str) -> Iterator[tuple[str | None, int, int]]:
    for kind, mentions in label.items():
        for mention, places in mentions.items():
            for start, last in places:
                if kind in _CLUENER_TITLES:
                    if text[start : last + 1] != mention:
                        raise BadRecord("bad labels", f"{mention!r} is not at [{start}, {last}]")
                    yield "titles", start, last + 1


def _label_studio(values: list[dict[str, Any]], text: str) -> Iterator[tuple[str | None, int, int]]:
    for value in values:
        if "start" not in value:  # A choice or a rating of the whole task.
            continue
        start, end, quoted = value["start"], value["end"], value.get("text")
        if isinstance(quoted, str) and text[start:end] not in (quoted, quoted.replace("\\n", "\n")):
            # Label Studio counts code points, but its older releases counted UTF-16 units.
            units = text.encode("utf-16-le")
            start, end = (len(units[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end))
            if text[start:end].strip() != quoted.strip():
                raise BadRecord("bad labels", f"{quoted!r} is not at [{value['start']}, {value['end']}]")
        yield kind_of((value.get("labels") or ["title"])[0]), start, end
