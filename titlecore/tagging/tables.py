"""The scoring tables of tagging, derived from a corpus's totals."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.pruning import summed
from titlecore.counts.table import Table
from titlecore.counts.totals import Reduced, Totals
from titlecore.kernels.jit import Array, compiled
from titlecore.tagging import statistics
from titlecore.tagging.boilerplate import find_boilerplate, reduce_places
from titlecore.tagging.learned.gazetteer import LEAST_STRENGTH, strengths
from titlecore.tagging.marks import LONGEST, MARKED, PLAIN
from titlecore.tagging.matching import StringSet
from titlecore.tagging.options import CountOptions
from titlecore.tagging.published import bayes
from titlecore.tagging.published.lexicon import MOST_STRINGS, USAGE, known_strings, reduce, spell
from titlecore.tagging.statistics import IN_CATALOGUE, IN_MARKS
from titlecore.text.codes import Strings
from titlecore.text.keys import find_all
from titlecore.text.segmenter import Segmenter

_FORMER_MOST_STRINGS = 1_000_000  # Tables without `pruned_strings` were cut to so many, catalogues and all.
_CLASSES = ("reduced/tag/titles", "reduced/tag/others")  # The Bayes values of each class, summed.

Values = Iterator[tuple[Array, Array]]  # Bayes values and their counts, in any order.


def derive(totals: Totals, segmenter: Segmenter, options: CountOptions) -> Arrays:
    """All the tables at once, for totals that one process can read."""
    tables = string_tables(totals, segmenter, options)
    return tables and {**tables, **bayes.estimate(*_classes(totals, tables))}


def is_counted(totals: Totals) -> bool:
    return any(name.startswith("tag/") and name != statistics.OTHER_LABELLED for name in totals.names())


def reduce_strings(totals: Totals) -> Reduced:
    """Of one range of keys, the rows that `string_tables` needs."""
    yield from reduce(totals, USAGE, statistics.CATALOGUE_KINDS)
    yield from reduce_places(totals, statistics.MARKED_VALUES)


def string_tables(totals: Totals, segmenter: Segmenter, options: CountOptions) -> Arrays:
    """The known strings, the lexicon and the boilerplate; or {} if nothing of the language was counted."""
    if not is_counted(totals):
        return {}
    keys, documents, pruned = known_strings(totals)
    catalogued = documents[:, IN_CATALOGUE] > 0
    boilerplate = find_boilerplate(totals, statistics.MARKED_VALUES, keys[catalogued])
    spelled, spellings = spell(totals, keys)
    is_boilerplate = np.isin(keys[spelled], boilerplate)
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
    known = StringSet.build(folded.take(~is_boilerplate & rare), keys)

    # HR2. Without a catalogue, the corpus's own marked titles serve.
    listed = (
        (marked > options.marked_share * (marked + plain))
        & (documents[:, IN_MARKS] > 0)
        & (catalogued | ~catalogued.any())
    )[spelled] & ((spellings.lengths >= options.shortest_title) & ~is_boilerplate)
    listed[listed] = find_all(segmenter.word_index, segmenter.word_keys, keys[spelled[listed]]) < 0
    lexicon = StringSet.build(folded.take(listed))

    return {
        **known.arrays("known"),
        # The last row is for the -1 of a string that is not known.
        "known_documents": np.concatenate([documents, np.zeros((1, 5), np.int32)]),
        "known_kinds": _kinds(totals, keys),
        **lexicon.arrays("lexicon"),
        "lexicon_counts": documents[spelled[listed], IN_MARKS],
        **_stored(spellings.take(listed), "lexicon"),
        "boilerplate_keys": boilerplate,
        **_stored(spellings.take(is_boilerplate), "boilerplate"),
        "pruned_strings": np.array([pruned]),
        "unspelled_titles": np.array([catalogued.sum() - catalogued[spelled].sum()]),
        "prior": np.array([options.prior]),
    }


def _kinds(totals: Totals, keys: Array) -> Array:
    """Parallel to `known_documents`: a bit for each of `KINDS` that a catalogue gives the string."""
    masks = np.zeros(len(keys) + 1, np.uint16)
    for rows in map(Table, totals.select(statistics.CATALOGUE_KINDS, keys)):
        np.bitwise_or.at(masks, np.searchsorted(keys, rows.keys), np.uint16(1) << rows.subs.astype(np.uint16))
    return masks


def reduce_values(totals: Totals, tables: Arrays) -> Reduced:
    """Each class's Bayes values in one range of keys, summed over its strings."""
    for name, values in zip(_CLASSES, _classes(totals, tables), strict=True) if tables else ():
        yield name, (chunk.rows for chunk in summed((keys, 0, counts) for keys, counts in values))


def with_weights(reduced: Totals, tables: Arrays) -> Arrays:
    """The string tables, with the Bayes weights that follow from the sums of `reduce_values`."""
    titles, others = (((chunk.keys, chunk.counts) for chunk in reduced.scan(name)) for name in _CLASSES)
    return tables and {**tables, **bayes.estimate(titles, others)}


def _classes(totals: Totals, tables: Arrays) -> tuple[Values, Values]:
    """Catalogues give the components and lengths of titles, title marks their contexts, and HR1 and HR2 their
    recurrence. The possible titles stand for non-titles."""
    catalogued = statistics.CATALOGUE_VALUES in totals.names()

    def of_titles() -> Values:
        for values, counts in _values(totals, statistics.MARKED_VALUES, tables["boilerplate_keys"]):
            kept = np.isin(bayes.feature_of(values), (bayes.CONTEXT, bayes.RECURRENCE)) | (not catalogued)
            yield values[kept], counts[kept]
        yield from ((chunk.keys, chunk.counts) for chunk in totals.scan(statistics.CATALOGUE_VALUES))
        usage = totals.read(USAGE, tables["lexicon_keys"])
        uses = usage.subs >> np.uint64(2)
        by_lexicon = (usage.subs & np.uint64(3) != MARKED) & (uses > 0)
        # A sub of `USAGE` holds its recurrence in the same bits as a Bayes value does.
        values = usage.subs[by_lexicon] | np.uint64(bayes.RECURRENCE)
        yield values, (usage.counts.view(np.uint64) * uses)[by_lexicon]

    return of_titles(), _values(totals, statistics.QUOTED_VALUES, tables["lexicon_keys"])


def _values(totals: Totals, name: str, left_out: Array) -> Values:
    """The values, and their counts, of all strings but the ascending `left_out`."""
    for chunk in totals.scan(name):
        yield _without(chunk.rows, left_out[np.searchsorted(left_out, chunk.rows[0, 0]) :])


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


def omissions(by_language: Iterable[Arrays], catalogue_names: int) -> list[str]:
    """A sentence for each kind of title that the tables leave out, or hold and do not search for."""
    if not (held := [tables for tables in by_language if tables]):
        return []
    if "pruned_strings" not in held[0]:
        cut = (
            f"An earlier titlecore cut the known titles to {_FORMER_MOST_STRINGS:,}; "
            "`titlecore count --full` restores every catalogued and labelled one."
        )
        return [cut] if len(held[0]["known_keys"]) == _FORMER_MOST_STRINGS else []
    unused = catalogue_names - sum(tables["known_documents"][:, IN_CATALOGUE].sum() for tables in held)
    unspelled, pruned = (
        sum(each[name][0] for each in held) for name in ("unspelled_titles", "pruned_strings")
    )
    found = []
    if unused > 0:
        found.append(
            "Catalogue records that are not used, as their title is empty or has over "
            f"{LONGEST} characters: {unused:,}."
        )
    if unspelled:
        found.append(
            "Catalogue titles that enter no lexicon and are not searched for in plain text, as they have one "
            f"character, over {statistics.LONGEST_ENTRY} or a line break: {unspelled:,}."
        )
    if pruned:
        found.append(
            "Marked or quoted strings of the corpus that the tables leave out, as they keep the best "
            f"attested {MOST_STRINGS:,} beside the catalogued and labelled ones: {pruned:,}."
        )
    return found


def lexicon(*by_language: Arrays) -> list[tuple[str, int]]:
    """Each title of HR2 as it is most often spelled, with the documents that mark it; the commonest first."""
    documents = Counter[str]()
    for tables in by_language:
        for entry, title in enumerate(_spelled(tables, "lexicon")):
            documents[title] += int(tables["lexicon_counts"][entry])
    return sorted(documents.items(), key=lambda entry: (-entry[1], entry[0]))
