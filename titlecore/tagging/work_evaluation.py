"""Measures kinds and links, on the titles that were found and have a labelled kind."""

from typing import Any

import numpy as np

from titlecore.records import Row
from titlecore.tables import table
from titlecore.tagging.decisions import Decisions
from titlecore.tagging.identification import Identifier
from titlecore.tagging.passages import Passages, labelled_kinds
from titlecore.works.kinds import KINDS, NO_KIND
from titlecore.works.linking import NO_RECORD, Namesakes


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class WorkScores:
    """A title without a kind counts as wrong. Links to records without a kind cannot be judged."""

    def __init__(self) -> None:
        self._has_kinds = False
        self._confusion = np.zeros((len(KINDS), len(KINDS) + 1), np.int64)  # The last column is for no kind.
        self._links = self._right_links = self._linkable = self._linked = 0

    def add(self, identifier: Identifier, passages: Passages, titles: Decisions) -> None:
        self._has_kinds |= identifier.gives_kinds
        labelled = {
            (origin + start, origin + end): kind
            for document, origin in zip(passages.documents, passages.text_starts.tolist(), strict=True)
            for (start, end), kind in labelled_kinds(document)
        }
        spans = zip(titles.starts.tolist(), titles.ends.tolist(), strict=True)
        gold = np.array([labelled.get(span, NO_KIND) for span in spans], np.int64)
        mentions, kinds, records, _, _ = identifier.identify(passages, titles.starts, titles.ends)
        judged = gold != NO_KIND
        np.add.at(self._confusion, (gold[judged], kinds[judged]), 1)
        if catalogue := identifier.catalogue:
            of_records = np.where(records == NO_RECORD, NO_KIND, catalogue.searched.kinds[records])[judged]
            is_right = of_records == gold[judged]
            linkable = Namesakes.find(catalogue, passages, mentions).kinds()[judged] >> gold[judged] & 1 > 0
            self._links += int((of_records != NO_KIND).sum())
            self._right_links += int(is_right.sum())
            self._linkable += int(linkable.sum())
            self._linked += int((is_right & linkable).sum())

    def figures(self) -> dict[str, Any]:
        return {
            "kind_accuracy": _share(int(self._confusion.trace()), int(self._confusion.sum())),
            "link_precision": _share(self._right_links, self._links),
            "link_recall": _share(self._linked, self._linkable),
        }

    def tables(self) -> list[Row]:
        confusion, found = self._confusion, []
        if confusion.any() and self._has_kinds:
            rows = [
                [kind, *row, _share(row[i], sum(row))]
                for i, (kind, row) in enumerate(zip(KINDS, confusion.tolist(), strict=True))
                if any(row)
            ]
            rows.append(["all", *confusion.sum(axis=0).tolist(), self.figures()["kind_accuracy"]])
            heading = "Kinds of the titles found: a row for each labelled kind"
            found.append(table("kinds", heading, ["labelled", *KINDS, "none", "accuracy"], rows))
        if self._links or self._linkable:
            measures = {
                "links that go to a record of the labelled kind": (self._right_links, self._links),
                "titles with such a record that are linked to one": (self._linked, self._linkable),
            }
            rows = [[name, *counts, _share(*counts)] for name, counts in measures.items()]
            found.append(table("links", "Links", ["measure", "right", "of", "share"], rows))
        return found
