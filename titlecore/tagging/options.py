"""The settings of tagging."""

from __future__ import annotations

from dataclasses import dataclass, field

from titlecore.errors import UsageError
from titlecore.tagging.methods import METHODS

FEATURES = ("context", "component", "length", "recurrence")


def _check_prior(prior: float) -> None:
    if not 0 < prior < 1:
        raise UsageError(f"the prior must lie between 0 and 1, not {prior}")


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """These shape the scoring tables, and never the raw counts."""

    prior: float = field(
        default=0.11, metadata={"help": "the share of possible titles that are titles", "metavar": "P"}
    )
    marked_share: float = field(
        default=0.3,
        metadata={
            "help": "a lexicon title stands in title marks in more than this share of its documents",
            "metavar": "SHARE",
        },
    )
    shortest_title: int = field(
        default=3, metadata={"help": "the fewest characters of a lexicon title", "metavar": "N"}
    )

    def __post_init__(self) -> None:
        _check_prior(self.prior)
        if not 0 <= self.marked_share < 1:
            raise UsageError(f"the marked share must be at least 0 and under 1, not {self.marked_share}")
        if self.shortest_title < 2:
            raise UsageError(f"the shortest title must have 2 characters or more, not {self.shortest_title}")


@dataclass(frozen=True, kw_only=True)
class TagOptions:
    """`always` and `never` hold titles, which match in either script, width and case."""

    method: str | None = field(
        default=None,
        metadata={"help": "how to tag (default: the best that the model holds)", "choices": tuple(METHODS)},
    )
    features: tuple[str, ...] = field(
        default=FEATURES, metadata={"help": "the features that bayes uses", "choices": FEATURES}
    )
    prior: float | None = field(
        default=None, metadata={"help": "a prior for bayes, in place of the model's", "metavar": "P"}
    )
    threshold: float = field(
        default=0.5, metadata={"help": "the lowest score at which a span is a title", "metavar": "P"}
    )
    always: tuple[str, ...] = field(
        default=(), metadata={"help": "titles to tag wherever they stand", "metavar": "FILE"}
    )
    never: tuple[str, ...] = field(default=(), metadata={"help": "strings never to tag", "metavar": "FILE"})

    def __post_init__(self) -> None:
        if self.method is not None and self.method not in METHODS:
            raise UsageError(f"unknown tagging method {self.method!r}; choose from {', '.join(METHODS)}")
        for feature in self.features:
            if feature not in FEATURES:
                raise UsageError(f"unknown feature {feature!r}; choose from {', '.join(FEATURES)}")
        if self.prior is not None:
            _check_prior(self.prior)
        if not 0 <= self.threshold <= 1:
            raise UsageError(f"the threshold must lie between 0 and 1, not {self.threshold}")
