"""Says which work each title names: its kind, its other names in the document, and its catalogue record."""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.kernels.jit import Array
from titlecore.records import Document, Row
from titlecore.starter import load_starter
from titlecore.tagging.languages import FIRST, LANGUAGES
from titlecore.tagging.learned.kinds.classifier import KindClassifier
from titlecore.tagging.learned.kinds.evidence import Evidence
from titlecore.tagging.passages import Passages
from titlecore.tagging.routing import languages_of
from titlecore.tagging.segmenters import installed
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter
from titlecore.text.view import ReadingView
from titlecore.works import coreference, linking
from titlecore.works.catalogue import Catalogue
from titlecore.works.coreference import NOT_TIED, Mentions
from titlecore.works.kind_sets import ALLOWED
from titlecore.works.kinds import KINDS, LEAST_CHANCE, NO_KIND
from titlecore.works.linking import NO_RECORD

UNIDENTIFIED = {"kind": None, "record": None, "same_as": None}


class Identified(NamedTuple):
    """`kinds` and `records` are numbers. `chances` and `terms` are the classifier's, if one was asked."""

    mentions: Mentions
    kinds: Array
    records: Array
    chances: Array
    terms: Evidence


@functools.cache
def _starter_classifier(code: str) -> KindClassifier:
    return KindClassifier(load_starter(code).tables, load_starter(code).learned)


class Identifier:
    """Without a `classifier` no title gets a kind, and the starter model's helps to choose among records.

    `further` gives the tagging method's own evidence for the kinds of some spans.
    """

    def __init__(
        self,
        classifier: KindClassifier | None,
        catalogue: Catalogue | None,
        further: Callable[[Passages, Array, Array], Evidence] | None = None,
    ) -> None:
        self._further = further
        self.catalogue, self.gives_kinds = catalogue, classifier is not None
        self._classifier = classifier

    def identify(
        self, passages: Passages, starts: Array, ends: Array, stated: Array | None = None
    ) -> Identified:
        """`stated` has any kinds that another model gave, which linking prefers."""
        mentions, size = coreference.resolve(passages, starts, ends), len(starts)
        kinds, records = np.full(size, NO_KIND), np.full(size, NO_RECORD)
        if not (self._classifier or self.catalogue) or not size:
            return Identified(mentions, kinds, records, np.zeros((size, len(KINDS))), {})
        namesakes = linking.Namesakes.find(self.catalogue, passages, mentions) if self.catalogue else None
        catalogued = namesakes.kinds() if namesakes else np.zeros(size, np.uint16)
        classifier = self._classifier or _starter_classifier(passages.language.code)
        further = self._further(passages, starts, ends) if self._further else {}
        mentions, chances, terms = classifier.weigh(passages, mentions, catalogued, further)
        if stated is not None:
            other = np.flatnonzero((stated != NO_KIND) & (stated != chances.argmax(axis=1)))
            chances[other] = (chances[other] + 2 * ALLOWED[1 << stated[other]]) / 3
        if self.gives_kinds:
            kinds = np.where(chances.max(axis=1) >= LEAST_CHANCE, chances.argmax(axis=1), NO_KIND)
        if namesakes:
            records = namesakes.link(passages, mentions, chances)
            linked, of_heads = records != NO_RECORD, records[mentions.heads]
            mentions = mentions.untied(linked & (of_heads != NO_RECORD) & (records != of_heads))
            of_records = namesakes.searched.kinds[records]
            kinds = np.where(linked & (of_records != NO_KIND) & self.gives_kinds, of_records, kinds)
        return Identified(mentions, kinds, records, chances, terms)

    def add_fields(self, titles: Sequence[Row], identified: Identified) -> None:
        """`titles` are the rows' spans, in the order of the mentions. They start out `UNIDENTIFIED`."""
        mentions, kinds, records, _, _ = identified
        known = np.flatnonzero(kinds != NO_KIND)
        for i, kind in zip(known.tolist(), kinds[known].tolist(), strict=True):
            titles[i]["kind"] = KINDS[kind]
        tied, linked = np.flatnonzero(mentions.ties != NOT_TIED), np.flatnonzero(records != NO_RECORD)
        for i, head in zip(tied.tolist(), mentions.heads[tied].tolist(), strict=True):
            titles[i]["same_as"] = titles[head]["text"]
        if self.catalogue:
            for i, id in zip(linked.tolist(), self.catalogue.ids(records[linked]), strict=True):
                titles[i]["record"] = id


def identify_rows(
    documents: Sequence[Document], rows: Sequence[Row], catalogue: Catalogue | None
) -> list[int]:
    """For rows of `tag` that were made without this catalogue, or by a release that tied no names together.

    Fills in what their spans lack. Returns the number of each span's record in `catalogue`, or `NO_RECORD`.
    """
    batch = Batch(ReadingView(documents), default_segmenter())
    codes, records = [code if code in LANGUAGES else FIRST for code in languages_of(batch)], {}
    for code in set(codes):
        own = [i for i in range(len(codes)) if codes[i] == code]
        passages = Passages([documents[i] for i in own], installed(code))
        records[code] = iter(_identify_spans(passages, [rows[i] for i in own], catalogue))
    return [next(records[code]) for code, row in zip(codes, rows, strict=True) for _ in row["titles"]]


def _identify_spans(passages: Passages, rows: Sequence[Row], catalogue: Catalogue | None) -> list[int]:
    origins = zip(rows, (passages.bounds[:-1] + 1).tolist(), passages.text_starts.tolist(), strict=True)
    placed = [
        (each, text if each["field"] == "text" else title)
        for row, title, text in origins
        for each in row["titles"]
    ]
    starts, ends = (np.array([at + each[edge] for each, at in placed], np.int64) for edge in ("start", "end"))
    stated = np.array(
        [KINDS.index(each["kind"]) if each.get("kind") else NO_KIND for each, _ in placed], np.int64
    )
    identifier, found = (
        Identifier(None, catalogue),
        [{"text": each["text"], **UNIDENTIFIED} for each, _ in placed],
    )
    identified = identifier.identify(passages, starts, ends, stated)
    identifier.add_fields(found, identified)
    for (title, _), own in zip(placed, found, strict=True):
        title.setdefault("kind", None)
        title.setdefault("same_as", own["same_as"])
        title["record"] = title.get("record") or own["record"]
    return list(identified.records.tolist())
