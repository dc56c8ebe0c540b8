"""The connected components of a graph of millions of nodes: union-find over whole arrays."""

from collections.abc import Sequence

import numpy as np

from titlecore.kernels.jit import Array

Marked = tuple[Array, Array]  # Some 64-bit marks, and the node that has each.


def among(values: Array, ordered: Array) -> Array:
    """Whether each value is in the sorted array."""
    if not len(ordered):
        return np.zeros(len(values), bool)
    return ordered.take(np.searchsorted(ordered, values), mode="clip") == values


def joined(pairs: Sequence[Marked]) -> Marked:
    return (
        np.concatenate([np.zeros(0, "u8"), *(each[0] for each in pairs)]),
        np.concatenate([np.zeros(0, np.int64), *(each[1] for each in pairs)]),
    )


class Components:
    """Nodes are the numbers below `count`. A component's root is its least node."""

    def __init__(self, count: int) -> None:
        self._parents = np.arange(count)

    def join(self, nodes: Array) -> None:
        self._add_edges(nodes[:-1], nodes[1:])

    def join_alike(self, active: Marked, passive: Sequence[Marked]) -> None:
        """Joins the nodes that share a mark, if one of the `active` has it."""
        wanted, distinct = np.unique(active[0], return_index=True)
        for found, nodes in (active, *passive):
            is_shared = among(found, wanted)
            self._add_edges(nodes[is_shared], active[1][distinct[np.searchsorted(wanted, found[is_shared])]])

    def _add_edges(self, ones: Array, others: Array) -> None:
        while len(ones):
            roots = self.roots()
            is_apart = roots[ones] != roots[others]
            ones, others = roots[ones[is_apart]], roots[others[is_apart]]
            np.minimum.at(self._parents, np.maximum(ones, others), np.minimum(ones, others))

    def roots(self) -> Array:
        while not np.array_equal(higher := self._parents[self._parents], self._parents):
            self._parents = higher
        return self._parents
