"""The raw counts of tagging. Each depends on one document alone, so files add and subtract exactly.

Each language has all of these statistics, under the names that `LanguageTally` gives them.
"""

from collections.abc import Iterator, Sequence

import numpy as np
import orjson

from titlecore.counts.sample import labels_of
from titlecore.counts.tally import Tally
from titlecore.formats.aliases import aliases
from titlecore.formats.record_kinds import kind_of
from titlecore.kernels.jit import Array
from titlecore.records import Document
from titlecore.tagging import boilerplate
from titlecore.tagging.languages import FIRST, LANGUAGES
from titlecore.tagging.marks import LONGEST, MARKED, Enclosed, title_keys
from titlecore.tagging.matching import mentions
from titlecore.tagging.passages import Passages
from titlecore.tagging.published import bayes
from titlecore.tagging.routing import NO_HAN, LanguageTally, languages_of, route
from titlecore.tagging.segmenters import segmenter_of
from titlecore.text.batch import Batch
from titlecore.text.keys import span_keys, string_keys
from titlecore.text.segmenter import Segmenter
from titlecore.works.kinds import KINDS, NO_KIND

# Keyed by folded string. The sub is one of the four below, and the count is of documents.
STRINGS = "tag/strings"
IN_MARKS, IN_QUOTES, IN_CATALOGUE, IN_LABELS = range(4)
# Keyed by folded string, so that boilerplate and the lexicon can be left out. The sub is a Bayes value.
MARKED_VALUES = "tag/marked"
QUOTED_VALUES = "tag/quoted"
CATALOGUE_VALUES = "tag/catalogue"  # Keyed by Bayes value.
CATALOGUE_KINDS = "tag/kinds"  # Keyed by folded string. The sub is a position in `KINDS`.
VARIANTS = "tag/variants"  # Keyed by folded string. The sub is the key of one way to spell it.
SPELLINGS = "tag/spellings"
DOCUMENTS = "tag/documents"  # One row: the documents.
ALIASES = "tag/aliases"  # One row: the names that catalogue records have beside their titles.
OTHER_LABELLED = "tag/other-labelled"  # One row: the labelled documents left out for their language.
# Samples.
WITH_MARKS = "tag/with-marks"
WITH_QUOTES = "tag/with-quotes"
WITH_NEITHER = "tag/with-neither"
LABELLED = "tag/labelled"

LONGEST_ENTRY = 40  # Longer strings enter no lexicon.
LABELLED_CHARACTERS = 2_000_000  # Training reads so much of the labelled sample.
_QUOTES_SAMPLED = 4  # One in so many documents that only quote: they are many, and teach less.


def count_text(batch: Batch, tally: Tally) -> None:
    for code, positions, passages in route(batch)[1]:
        _count_passages(passages, LanguageTally(tally, code, positions))


def _count_passages(passages: Passages, tally: Tally) -> None:
    documents = passages.documents
    tally.add(DOCUMENTS, np.zeros(len(documents), np.uint64), owners=np.arange(len(documents)))
    spans = passages.enclosed
    spans = spans.take((spans.markings == MARKED) | spans.possible)
    marked = spans.markings == MARKED
    repeats = mentions(passages, spans.starts, spans.ends)
    observed = bayes.observe(passages, spans, repeats.counts)
    observed_in = observed.spans
    for name, sub, chosen in ((MARKED_VALUES, IN_MARKS, marked), (QUOTED_VALUES, IN_QUOTES, ~marked)):
        rows = chosen[observed_in]
        each = observed_in[rows]
        tally.add(name, spans.keys[each], observed.values[rows], owners=spans.owners[each])
        firsts = np.flatnonzero(np.bincount(repeats.strings[chosen]))
        tally.add(STRINGS, spans.keys[firsts], sub, owners=spans.owners[firsts])
    titles = spans.take(marked)
    _count_spellings(passages, titles.starts, titles.ends, titles.keys, titles.owners, tally)
    boilerplate.count_places(passages, titles, tally)

    with_marks = np.bincount(titles.owners, minlength=len(documents)) > 0
    with_spans = np.bincount(spans.owners, minlength=len(documents)) > 0
    keys = span_keys(passages.raw, passages.bounds[:-1], passages.bounds[1:])
    with_quotes = with_spans & ~with_marks & (keys % np.uint64(_QUOTES_SAMPLED) == 0)
    for group, chosen in (
        (WITH_MARKS, with_marks),
        (WITH_QUOTES, with_quotes),
        (WITH_NEITHER, ~with_spans),
    ):
        owners = np.flatnonzero(chosen)
        tally.sample(group, keys[owners], documents.take(owners.tolist()), owners=owners)


def _by_language(
    batch: Batch, codes: Sequence[str], tally: Tally
) -> Iterator[tuple[list[Document], Segmenter, Tally]]:
    for code in LANGUAGES:
        if positions := [i for i, own in enumerate(codes) if own == code]:
            documents, segmenter = (
                [batch.documents[i] for i in positions],
                segmenter_of(code, batch.segmenters),
            )
            yield documents, segmenter, LanguageTally(tally, code, np.array(positions))


def count_catalogue(batch: Batch, tally: Tally) -> None:
    """A title says little of its language, and Chinese text names works by their titles in any."""
    codes = [each.language if each.language in LANGUAGES else FIRST for each in batch.documents]
    for each in _by_language(batch, codes, tally):
        _count_records(*each)


def _count_records(records: Sequence[Document], segmenter: Segmenter, tally: Tally) -> None:
    """A record's aliases count as titles too. Its kind is in its `meta`, as in `{"kind": "film"}`."""
    names = [
        (owner, title, rank)
        for owner, record in enumerate(records)
        for rank, title in enumerate(dict.fromkeys(map(bare_title, [record.title or "", *aliases(record)])))
        if 0 < len(title) <= LONGEST
    ]
    owners = np.array([owner for owner, _, _ in names], np.int64)
    of_aliases = owners[np.array([rank > 0 for _, _, rank in names], bool)]
    tally.add(ALIASES, np.zeros(len(of_aliases), np.uint64), owners=of_aliases)
    passages = Passages([Document("", None, title) for _, title, _ in names], segmenter)
    starts, ends = passages.text_starts, passages.bounds[1:] - 1
    keys = title_keys(passages.codes, starts, ends)
    tally.add(STRINGS, keys, IN_CATALOGUE, owners=owners)
    kinds = np.array([KINDS.index(kind) if kind else NO_KIND for kind in map(kind_of, records)])
    stated = kinds[owners] != NO_KIND
    tally.add(CATALOGUE_KINDS, keys[stated], kinds[owners[stated]], owners=owners[stated])
    _count_spellings(passages, starts, ends, keys, owners, tally)
    none = np.zeros_like(starts)
    spans = Enclosed(starts, ends, starts - 1, ends, none, none.astype(np.uint8), none > 0, none > 0, keys)
    observed = bayes.observe(passages, spans.take(passages.have_han), none)
    rows = np.isin(bayes.feature_of(observed.values), (bayes.COMPONENT, bayes.LENGTH))
    tally.add(CATALOGUE_VALUES, observed.values[rows], owners=owners[passages.have_han][observed.spans[rows]])


def count_labelled(batch: Batch, tally: Tally) -> None:
    """Labels are taken even from a document without Han characters, such as a foreign title by itself."""
    codes = [FIRST if code == NO_HAN else code for code in languages_of(batch)]
    others = np.flatnonzero([code not in LANGUAGES for code in codes])
    tally.add(OTHER_LABELLED, np.zeros(len(others), np.uint64), owners=others)
    for each in _by_language(batch, codes, tally):
        _count_labels(*each)


def _count_labels(documents: Sequence[Document], segmenter: Segmenter, tally: Tally) -> None:
    passages = Passages(documents, segmenter)
    starts, ends = passages.labels("titles")
    keys, owners = title_keys(passages.codes, starts, ends), passages.owners(starts)
    distinct = np.unique(np.stack([keys, owners.astype(np.uint64)]), axis=1)
    tally.add(STRINGS, distinct[0], IN_LABELS, owners=distinct[1])
    _count_spellings(passages, starts, ends, keys, owners, tally)
    labels = [orjson.dumps(list(labels_of(each).values())).decode() for each in documents]
    content = span_keys(passages.raw, passages.bounds[:-1], passages.bounds[1:])
    tally.sample(
        LABELLED, content ^ string_keys(labels), documents, owners=np.arange(len(documents)), labelled=True
    )


def bare_title(title: str) -> str:
    """A listed title, without the marks that some lists put round each."""
    title = title.strip()
    if title[:1] + title[-1:] in ("《》", "〈〉", "『』") and title.count(title[0]) == 1:
        return title[1:-1].strip()
    return title


def _count_spellings(
    passages: Passages, starts: Array, ends: Array, keys: Array, owners: Array, tally: Tally
) -> None:
    unbroken = span_keys(passages.codes, starts, ends) == keys
    kept = unbroken & (ends - starts >= 2) & (ends - starts <= LONGEST_ENTRY)
    starts, ends, owners = starts[kept], ends[kept], owners[kept]
    tally.add(VARIANTS, keys[kept], span_keys(passages.raw, starts, ends), owners=owners)
    tally.add_spellings(SPELLINGS, passages.raw, starts, ends, owners=owners)
