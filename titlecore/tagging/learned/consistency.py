"""Label consistency within a document: a title vouches for its further mentions and its other names."""

from collections.abc import Callable

import numpy as np

from titlecore.tagging.decisions import Decisions
from titlecore.tagging.learned import spans
from titlecore.tagging.marks import QUOTED

_LEAST_VOUCHING = 0.2

Step = Callable[[Decisions], Decisions]


def make_consistent(weighed: Decisions, with_other_names: Step, repeats: Step) -> Decisions:
    """`weighed` has each span's marking as its rank. In the result, the likelier of two of a kind wins."""
    likely = weighed.scores >= _LEAST_VOUCHING
    sure = with_other_names(weighed.take(likely))
    repeated = repeats(sure.take(_ranked(sure).taken(_LEAST_VOUCHING)))
    return _ranked(_best_of_each(Decisions.join([sure, weighed.take(~likely), repeated])))


def _ranked(weighed: Decisions) -> Decisions:
    """Of nested title marks, the outer pair still wins."""
    return weighed._replace(ranks=weighed.ranks + (weighed.ranks >= QUOTED) * (1 - weighed.scores) / 2)


def _best_of_each(weighed: Decisions) -> Decisions:
    """One decision for each span, by start: its highest score, with its lowest rank."""
    places = spans.places(weighed.starts, weighed.ends)
    order = np.argsort(places << 14 | ((1 - weighed.scores) * 8000).astype(np.int64), kind="stable")
    firsts = np.flatnonzero(np.diff(places[order], prepend=-1))
    return weighed.take(order[firsts])._replace(ranks=np.minimum.reduceat(weighed.ranks[order], firsts))
