"""The other names of a catalogue's record, which tables give in a field such as `aliases` or 又名."""

import functools
import re

from titlecore.formats import field_names
from titlecore.records import Document

_FIELD = re.compile(
    "alias(es)?|aka|alsoknownas|(alt|alternate|alternative|other|original|variant)(title|name)s?"
    "|又名|[别別][名称稱]|原名|[原外英]文?(片|书|書)名|[原外英]文名|[译譯]名|其[他它](题名|題名|名称|名稱)"
)
# A comma or a bare slash is too often part of a title, as in 色，戒 and Face/Off.
_SEPARATOR = re.compile(r"[|｜;；\n]|\s[/／]\s|(?<=[^\x00-\x7f])[/／](?=[^\x00-\x7f])")


def aliases(record: Document) -> list[str]:
    """A field holds one name, a list of names, or names with separators between them."""
    names: list[str] = []
    for field, value in (record.meta or {}).items():
        if _holds_aliases(field):
            listed = _SEPARATOR.split(value) if isinstance(value, str) else value
            names += [each for each in listed if isinstance(each, str)] if isinstance(listed, list) else []
    return names


@functools.lru_cache(maxsize=4096)
def _holds_aliases(field: str) -> bool:
    return bool(_FIELD.fullmatch(field_names.plain(field)))
