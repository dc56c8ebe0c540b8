"""The table of headline methods. `titlecore --help` reads it, so it names each class without importing it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    from titlecore.headlining.title_words import Headlines, Selection
    from titlecore.records import Document


class Method(Protocol):
    """Its class is called with the `Setup` of one language."""

    def write(self, documents: Sequence[Document]) -> tuple[Selection, list[Headlines]]:
        """Each document's title words and headlines. It must not read a document's own title."""

    def explain(self, text: str) -> dict[str, Any]:
        """A table of why each title word was selected, for a text that has some."""


class Entry(NamedTuple):
    """`path` names a `Method` as `module:class`."""

    path: str
    needs: str | None = None  # The command that must have seen titles in the language.
    substitute: str | None = None  # For a language that lacks it. With none, the rows give a reason.


# The best comes first. A language's default is the first that the model holds for it.
METHODS = {
    "learned": Entry("titlecore.headlining.learned.method:Learned", needs="train", substitute="fallback"),
    "bmw-tf": Entry("titlecore.headlining.bmw.method:BmwWithTermFrequency", needs="count"),
    "bmw": Entry("titlecore.headlining.bmw.method:Bmw", needs="count"),
    "fallback": Entry("titlecore.headlining.fallback:Fallback"),
}
