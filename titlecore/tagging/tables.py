"""The scoring tables of tagging, derived from a corpus's totals."""

from __future__ import annotations

from typing import Any

import numpy as np

from titlecore.arrays import Arrays
from titlecore.compiled import Array, compiled
from titlecore.counts.table import Accumulator, Table
from titlecore.counts.totals import Totals
from titlecore.tagging import bayes, statistics
from titlecore.tagging.attestation import LEAST_STRENGTH, strengths
from titlecore.tagging.boilerplate import find_boilerplate
from titlecore.tagging.lexicon import USAGE, known_strings, recurrences, spell
from titlecore.tagging.marks import MARKED, PLAIN
from titlecore.tagging.matching import StringSet
from titlecore.tagging.options import CountOptions
from titlecore.tagging.statistics import IN_CATALOGUE, IN_MARKS
from titlecore.text.codes import Strings
from titlecore.text.keys import find_all
from titlecore.text.segmenter import Segmenter

_NONE = np.zeros(1, np.uint64)


def derive(totals: Totals, segmenter: Segmenter, options: CountOptions) -> Arrays:
    """Returns {} if no Chinese text, catalogue or labels were counted."""
    if not any(name.startswith("tag/") for name in totals.names()):
        return {}
    keys, documents = known_strings(totals)
    catalogued = documents[:, IN_CATALOGUE] > 0
    boilerplate = find_boilerplate(totals, statistics.MARKED_VALUES, keys[catalogued])
    spelled, spellings = spell(totals, keys)
    furniture = np.isin(keys[spelled], boilerplate)
    folded = segmenter.fold(spellings)

    usage = totals.read(USAGE, keys)
    entries, markings = np.searchsorted(keys, usage.keys), usage.subs & np.uint64(3)
    marked, plain = (
        np.bincount(entries, usage.counts * (markings == marking), len(keys)) for marking in (MARKED, PLAIN)
    )
    # Where the second pass lags, it has seen only part of the corpus: scale it to the first.
    scale = np.where(marked > 0, documents[:, IN_MARKS] / marked.clip(min=1), 1)
    documents = np.column_stack([documents, (plain * scale).round().clip(max=2**31 - 1).astype(np.int32)])

    # Scoring does not search the text for common phrases that happen to be titles too.
    rare = strengths(documents[spelled], spellings.lengths) >= LEAST_STRENGTH
    known = StringSet.build(folded.take(~furniture & rare), keys)

    # HR2. Without a catalogue, the corpus's own marked titles serve.
    listed = (
        (marked > options.marked_share * (marked + plain))
        & (documents[:, IN_MARKS] > 0)
        & (catalogued | ~catalogued.any())
    )[spelled] & ((spellings.lengths >= options.shortest_title) & ~furniture)
    listed[listed] = find_all(segmenter.word_index, segmenter.word_keys, keys[spelled[listed]]) < 0
    lexicon = StringSet.build(folded.take(listed))

    by_lexicon = (lexicon.find(usage.keys) >= 0) & (markings != MARKED) & (usage.subs >= 4)
    return {
        **known.arrays("known"),
        # The last row is for the -1 of a string that is not known.
        "known_documents": np.concatenate([documents, np.zeros((1, 5), np.int32)]),
        **lexicon.arrays("lexicon"),
        "lexicon_counts": documents[spelled[listed], IN_MARKS],
        **_stored(spellings.take(listed), "lexicon"),
        "boilerplate_keys": boilerplate,
        **_stored(spellings.take(furniture), "boilerplate"),
        **_bayes_weights(totals, boilerplate, lexicon.keys, Table(usage.rows[by_lexicon])),
        "prior": np.array([options.prior]),
    }


def _bayes_weights(totals: Totals, boilerplate: Array, lexicon: Array, lexicon_usage: Table) -> Arrays:
    """Catalogues give the components and lengths of titles, title marks their contexts, and HR1 and HR2 their
    recurrence. The possible titles stand for non-titles."""
    marked = Table(_pool(totals, statistics.MARKED_VALUES, boilerplate).rows())
    catalogue = totals.read(statistics.CATALOGUE_VALUES)
    if len(catalogue.rows):
        marked = Table(marked.rows[np.isin(bayes.feature_of(marked.keys), (bayes.CONTEXT, bayes.RECURRENCE))])
    titles = Accumulator()
    for table in (marked, catalogue):
        titles.add(table.keys, _NONE, table.counts.view(np.uint64))
    uses = lexicon_usage.subs >> np.uint64(2)
    titles.add(recurrences(lexicon_usage.subs), _NONE, lexicon_usage.counts.view(np.uint64) * uses)
    return bayes.estimate(
        Table(titles.rows()), Table(_pool(totals, statistics.QUOTED_VALUES, lexicon).rows())
    )


def _pool(totals: Totals, name: str, left_out: Array) -> Accumulator:
    """The counts of each value, over all strings but the ascending `left_out`."""
    pooled = Accumulator()
    for chunk in totals.scan(name):
        values, counts = _without(chunk.rows, left_out[np.searchsorted(left_out, chunk.rows[0, 0]) :])
        pooled.add(values, _NONE, counts)
    return pooled


@compiled
def _without(rows: Array, left_out: Array) -> tuple[Array, Array]:
    values, counts = np.empty(len(rows), np.uint64), np.empty(len(rows), np.uint64)
    kept = position = 0
    for row in range(len(rows)):
        while position < len(left_out) and left_out[position] < rows[row, 0]:
            position += 1
        values[kept], counts[kept] = rows[row, 1], rows[row, 2]
        kept += position == len(left_out) or left_out[position] != rows[row, 0]
    return values[:kept], counts[:kept]


def _stored(strings: Strings, name: str) -> Arrays:
    return {f"{name}_codes": strings.codes, f"{name}_bounds": strings.bounds}


def _spelled(tables: Arrays, name: str) -> list[str]:
    if f"{name}_codes" not in tables:
        return []
    return Strings(tables[f"{name}_codes"], tables[f"{name}_bounds"]).decode()


def without_spellings(tables: Arrays) -> Arrays:
    """Tables that tag as these do, and hold only hashes and numbers."""
    return {name: array for name, array in tables.items() if not name.endswith(("_codes", "_bounds"))}


def summary(tables: Arrays) -> dict[str, Any]:
    if not tables:
        return {}
    marked, quoted, catalogued, labelled, _ = (tables["known_documents"] > 0).sum(axis=0).tolist()
    return {
        "lexicon_titles": len(tables["lexicon_keys"]),
        "marked_strings": marked,
        "quoted_strings": quoted,
        "catalogue_titles": catalogued,
        "labelled_titles": labelled,
        "bayes_weights": len(tables["bayes_values"]),
        "boilerplate": sorted(_spelled(tables, "boilerplate")),
        "prior": float(tables["prior"][0]),
    }


def lexicon(tables: Arrays) -> list[tuple[str, int]]:
    """Each title of HR2 as it is most often spelled, with the documents that mark it; the commonest first."""
    titles = _spelled(tables, "lexicon")
    counts = tables["lexicon_counts"].tolist() if titles else []
    return sorted(zip(titles, counts, strict=True), key=lambda entry: (-entry[1], entry[0]))
