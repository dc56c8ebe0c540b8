"""The other names of a catalogue's record, which tables give in a field such as `aliases` or 又名."""

import functools
import re

from titlecore.formats import field_names
from titlecore.records import Document

_FIELD = re.compile(
    "alias(es)?|aka|alsoknownas|(alt|alternate|alternative|other|original|variant)(title|name)s?"
    "|又名|[别別][名称稱]|原名|[原外英]文?(片|书|書)名|[原外英]文名|[译譯]名|其[他它](题名|題名|名称|名稱)"
    "|(香?港|[台臺][湾灣]?|大?[陆陸]|[内內]地|中文?|英文?)([译譯]名?|片名)"
    "|[原英]題|別タイトル|略称"
    "|(title|name)(en|zh|ja|cn|tw|hk|eng|chi)|(english|chinese|japanese|en|zh|ja)(title|name)"
)
# A comma, or a slash between Latin letters, is too often part of a title, as in 色，戒 and Face/Off.
_SEPARATOR = re.compile(r"[|｜;；、\n]|\s[/／]\s|(?<=[^\x00-\x7f])[/／]|[/／](?=[^\x00-\x7f])")
_REGION = re.compile(r"\s*[(（](?:[港台臺陆陸/、]+[译譯]?|香港|[台臺][湾灣]|大[陆陸]|[内內]地)[)）]$")


def aliases(record: Document) -> list[str]:
    """A field holds a list of names, or names with separators. A note such as (港) after one is left out."""
    meta, names = record.meta or {}, list[str]()
    for field in _fields(tuple(meta)):
        listed = field_names.texts(value := meta[field])
        names += _SEPARATOR.split(value) if listed and listed == [str(value).strip()] else listed
    return [name for each in names if not field_names.FILLER.fullmatch(name := _REGION.sub("", each.strip()))]


@functools.lru_cache(maxsize=4096)
def _fields(names: tuple[str, ...]) -> list[str]:
    return field_names.matching(names, _FIELD)
