"""Text with a tag for each character, which is what the learned tagger is trained on."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

from titlecore.tagging.languages import FIRST, LANGUAGES

# A title is B, M… and E, or S alone, and O is no title. These letters are in the order of the CRF's tags.
LETTERS = "BMESO?~"
OUTSIDE = "O"
UNKNOWN = "?"  # There may be a title or none.
DOUBTFUL = "~"  # The writer did not mark it, but it may well be a title.
FOLDS = 3
NEVER_HELD_OUT = FOLDS  # The fold of the texts that the starter model was trained on.
_TITLE = re.compile("BM*E|S")


class TaggedText(NamedTuple):
    """`tags` has one of `LETTERS` for each character of `text`.

    The tags of a `labelled` text come from a labelled file, and those of others from title marks. Whatever
    is made of a text stays in its `fold` of the cross-validation.
    """

    text: str
    tags: str
    labelled: bool
    fold: int
    language: str = FIRST

    @property
    def has_titles(self) -> bool:
        return "B" in self.tags or "S" in self.tags

    @property
    def has_title_marks(self) -> bool:
        return LANGUAGES[self.language].marks.titles[0][0] in self.text

    def titles(self) -> list[tuple[int, int]]:
        return [match.span() for match in _TITLE.finditer(self.tags)]

    def is_blank(self, offset: int) -> bool:
        """Whether the character is a space, and in no title."""
        return self.text[offset].isspace() and self.tags[offset] not in "BMES"

    def cut(self, start: int, end: int) -> TaggedText:
        return TaggedText(self.text[start:end], self.tags[start:end], *self[2:])

    def edited(self, edits: Iterable[Edit]) -> TaggedText:
        """The edits come in order, and do not overlap."""
        texts: list[str] = []
        tags: list[str] = []
        done = 0
        for start, end, text, new_tags in edits:
            texts += self.text[done:start], text
            tags += self.tags[done:start], new_tags
            done = end
        return TaggedText("".join(texts) + self.text[done:], "".join(tags) + self.tags[done:], *self[2:])


class Edit(NamedTuple):
    """Replaces `start:end` of a tagged text."""

    start: int
    end: int
    text: str
    tags: str

    @classmethod
    def title(cls, start: int, end: int, title: str) -> Edit:
        return cls(start, end, title, sys.intern("S" if len(title) == 1 else f"B{'M' * (len(title) - 2)}E"))

    @classmethod
    def plain(cls, start: int, end: int, text: str) -> Edit:
        return cls(start, end, text, OUTSIDE * len(text))
