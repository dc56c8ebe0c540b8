"""The general dictionary: jieba's, or a user's file in the same form."""

import importlib.util
import os
import re
from typing import NamedTuple

from titlecore.errors import UsageError
from titlecore.formats import decoding
from titlecore.storage import LOCAL, FileSystem

_TABLE_ROW = re.compile(r"[^\x00-\x7f][,;]\d")


class Dictionary(NamedTuple):
    """Parallel lists. A missing frequency is 1, and a missing part of speech is empty."""

    words: list[str]
    frequencies: list[int]
    tags: list[str]


def default_path() -> str:
    # Found rather than imported: only the word list is used, and importing jieba is slow.
    found = importlib.util.find_spec("jieba")
    assert found and found.origin
    return os.path.join(os.path.dirname(found.origin), "dict.txt")


def read_dictionary(path: str, files: FileSystem = LOCAL) -> Dictionary:
    """Reads lines of `word [frequency] [part of speech]`, in any usual encoding."""
    try:
        with files.open(path) as stream:
            data = stream.read()
    except OSError as error:
        raise UsageError(f"cannot read the dictionary {path}: {error.strerror or error}") from error
    if decoding.UNDECODED.search(text := decoding.decode(data, decoding.choose(data))):
        raise UsageError(f"the dictionary {path} is not text in a known encoding; save it as UTF-8")
    dictionary = Dictionary([], [], [])
    for word, *rest in filter(None, map(str.split, text.removeprefix("\ufeff").splitlines())):
        if _TABLE_ROW.search(word) or (rest and rest[0][0].isdigit() and not rest[0].isdecimal()):
            line = " ".join([word, *rest])
            raise UsageError(
                f"the dictionary {path} has the line {line!r}, not `word [frequency] [part of speech]`"
            )
        dictionary.words.append(word)
        dictionary.frequencies.append(int(rest.pop(0)) if rest and rest[0].isdecimal() else 1)
        dictionary.tags.append(rest[0] if rest else "")
    if not dictionary.words:
        raise UsageError(f"the dictionary {path} has no words")
    return dictionary
