"""The settings of tagging."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from titlecore.errors import UsageError
from titlecore.given import option
from titlecore.tagging.methods import METHODS

FEATURES = ("context", "component", "length", "recurrence")
_ENCODER = "the base model, on the Hugging Face hub or in a folder"


def _check_prior(prior: float) -> None:
    if not 0 < prior < 1:
        raise UsageError(f"the prior must lie between 0 and 1, not {prior}")


@dataclass(frozen=True, kw_only=True)
class CountOptions:
    """These shape the scoring tables, and never the raw counts."""

    prior: float = option(0.11, "the share of possible titles that are titles", "P")
    marked_share: float = option(
        0.3, "a lexicon title stands in title marks in more than this share of its documents", "SHARE"
    )
    shortest_title: int = option(3, "the fewest characters of a lexicon title", "N")

    def __post_init__(self) -> None:
        _check_prior(self.prior)
        if not 0 <= self.marked_share < 1:
            raise UsageError(f"the marked share must be at least 0 and under 1, not {self.marked_share}")
        if self.shortest_title < 2:
            raise UsageError(f"the shortest title must have 2 characters or more, not {self.shortest_title}")


@dataclass(frozen=True, kw_only=True)
class TagOptions:
    """`always` and `never` hold titles, which match in either script, width and case."""

    method: str | None = option(
        None, "how to tag (default: learned if the model holds it, or else bayes)", choices=tuple(METHODS)
    )
    features: tuple[str, ...] = option(FEATURES, "the features that bayes uses", choices=FEATURES)
    prior: float | None = option(None, "a prior for bayes, in place of the model's", "P")
    threshold: float = option(0.5, "the lowest score at which a span is a title", "P")
    always: tuple[str, ...] = option((), "titles to tag wherever they stand", "FILE")
    never: tuple[str, ...] = option((), "strings never to tag", "FILE")
    least_doubt: float = option(
        0.2, "neural reads a sentence if learned expects this many errors in it; 0 reads all", "N"
    )
    encoder: str | None = option(None, f"for neural: {_ENCODER}", "NAME|DIR")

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
        if not self.least_doubt >= 0:
            raise UsageError(f"the least doubt must be 0 or more, not {self.least_doubt}")


@dataclass(frozen=True, kw_only=True)
class TuneOptions:
    neural: bool = option(False, "also tune the encoder of `tag --method neural` on these inputs")
    neural_minutes: float = option(10.0, "the longest that it is tuned for (default: 10)", "MINUTES")
    encoder: str | None = option(None, _ENCODER, "NAME|DIR")

    def __post_init__(self) -> None:
        if not self.neural_minutes > 0:
            raise UsageError(f"the minutes of tuning must be more than 0, not {self.neural_minutes}")
        if not self.neural and (self.encoder or self.neural_minutes != TuneOptions.neural_minutes):
            raise UsageError("--encoder and --neural-minutes need --neural")


def tuning_and_others(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    own = {each.name for each in fields(TuneOptions)} & options.keys()
    return {name: options[name] for name in own}, {name: options[name] for name in options.keys() - own}
