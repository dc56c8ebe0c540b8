"""The table of tagging methods. `titlecore --help` reads it, so a method is imported only when it is used."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from titlecore.tagging.decisions import Decisions, SpanWeights
    from titlecore.tagging.passages import Passages


class Method(Protocol):
    """Its class is called with the model's tables, the model's learned arrays, and the `TagOptions`."""

    def decide(self, passages: Passages) -> Decisions:
        """Every span that the method looks at, with its score. The spans may overlap."""

    def weights(self, passages: Passages) -> Iterable[SpanWeights]:
        """For `explain`: each span that a classifier scores, with the terms of its log odds."""


class Entry(NamedTuple):
    """`path` names a `Method` as `module:class`. A `trained` one needs the arrays that `train` fits.

    A method that knows only some `languages` leaves the others to the default.
    """

    path: str
    trained: bool
    languages: tuple[str, ...] | None = None


METHODS = {
    "rules": Entry("titlecore.tagging.published.rules:Rules", trained=False),
    "bayes": Entry("titlecore.tagging.published.rules:RulesWithBayes", trained=False),
    "learned": Entry("titlecore.tagging.learned.tagger:LearnedTagger", trained=True),
    "neural": Entry("titlecore.tagging.neural.tagger:NeuralTagger", trained=True, languages=("zh",)),
}


def default_method(is_trained: bool) -> str:
    return "learned" if is_trained else "bayes"
