"""What a model holds, as plain data for `inspect` and the report."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from titlecore.counts.sample import BUDGET
from titlecore.errors import ModelError
from titlecore.headlining import tables as headline_tables
from titlecore.learning import feature_names
from titlecore.model import drafts, grouping, parts
from titlecore.model.state import EDITION, State, distinct
from titlecore.model.store import Store, Version
from titlecore.model.stored_totals import StoredTotals
from titlecore.storage import join
from titlecore.tables import table
from titlecore.tagging import tables as tag_tables
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.neural import adapter
from titlecore.tagging.options import CountOptions
from titlecore.tagging.routing import LanguageTotals
from titlecore.tagging.statistics import ALIASES, LABELLED_CHARACTERS, OTHER_LABELLED
from titlecore.text.segmenter import Segmenter


def notes(store: Store, version: Version, state: State) -> list[str]:
    """What is out of date, and what of the inputs goes unused."""
    found = []
    if version.trained and not drafts.is_trained(store, version, state, CountOptions(**version.options)):
        found.append(
            f"The learned methods date from {version.trained['created']}, when the model had "
            f"{version.trained['documents']:,} documents; `titlecore train` renews them."
        )
    contents = distinct(state.sources)
    searched = Counter(each.candidates or "" for each in contents if grouping.is_a_text_file(each))
    editions = Counter(str(each.edition) for each in contents)
    for group in state.groups:
        searched.update(group.candidates)
        editions.update(group.editions)
    if lagging := searched.total() - searched[version.candidates or ""]:
        found.append(
            f"The lexicon's second pass lags for {lagging:,} of {searched.total():,} files; --full renews it."
        )
    if older := sum(count for edition, count in editions.items() if int(edition) < EDITION):
        found.append(
            "Sources that an earlier titlecore counted, which read less than this one does: "
            f"{older:,}. --full counts again the files that are still there."
        )
    records = state.documents_by_role["catalogue"]
    totals = StoredTotals(store, state)
    aliases = sum(int(LanguageTotals(totals, code).read(ALIASES).counts.sum()) for code in LANGUAGES)
    found += tag_tables.omissions(
        [store.arrays(version, parts.tables(code)) for code in LANGUAGES], records + aliases
    )
    if others := totals.read(OTHER_LABELLED).counts.sum():
        found.append(f"Labelled documents that are not used, as no tagger has their language: {others:,}.")
    labelled = sum(source.characters for source in contents if source.role == "labelled")
    if labelled > LABELLED_CHARACTERS:
        found.append(
            f"The labelled files have {labelled:,} characters. The tagger is fitted on a sample of about "
            f"{LABELLED_CHARACTERS:,}, and knows the titles of the rest. It keeps the labels of up to "
            f"{BUDGET >> 20} MB of texts."
        )
    return [
        *found,
        *(note for code in LANGUAGES for note in _of_the_tagger(store, version, code)),
        *_inherited_terms(store, version),
    ]


def _of_the_tagger(store: Store, version: Version, code: str) -> Iterator[str]:
    learned = store.arrays(version, parts.learned(code))
    if version.trained and parts.tables(code) in version.parts and not learned:
        yield (
            f"No learned tagger was fitted for {LANGUAGES[code].name}, for want of marked or labelled "
            "titles, so no labels apply."
        )
    if disputed := learned.get("labelled_disputes", [0])[0]:
        yield (
            f"Texts that are labelled twice, in different ways: {disputed:,}. The spans on which the labels "
            "differ are left to the model. `--forget FILE` withdraws the outdated labels."
        )


def _inherited_terms(store: Store, version: Version) -> feature_names.Names:
    names = (*map(parts.learned, LANGUAGES), parts.ADAPTER)
    stored = (store.arrays(version, part).get("inherited_terms") for part in names)
    return tuple({terms: None for each in stored if each is not None for terms in feature_names.unpack(each)})


def describe(store: Store, version: Version) -> dict[str, Any]:
    store.verify(version.files)
    state = store.state(version)
    sizes = {file.path: file.size for file in store.files.walk(store.data)}
    headlining = store.arrays(version, "headlining")
    facts = {part: tag_tables.summary(store.arrays(version, part)) for part in map(parts.tables, LANGUAGES)}
    if parts.ADAPTER in version.parts:
        facts[parts.ADAPTER] = adapter.summary(store.arrays(version, parts.ADAPTER))
    facts["headlining"] = headline_tables.summary(headlining) if headlining else {}
    facts["folding"] = {"opencc": Segmenter(store.arrays(version, "segmenter")).opencc}
    stored = [(part, sizes.get(join(store.data, name))) for part, name in version.parts.items()]
    stored.append(
        ("raw counts and samples", sum(sizes.get(join(store.data, name), 0) for name in state.files))
    )
    sources = [(s.path, s.role, s.size, s.documents, s.rejected) for s in state.sources]
    rows = {name: sum(shard.rows for shard in shards) for name, shards in state.totals.items()}
    statistics = [(name, rows[name], fingerprint) for name, fingerprint in state.fingerprints.items()]
    return {
        "model": store.folder,
        "format_version": store.format_of(version),
        "version": version.number,
        "documents": version.documents,
        "trained": bool(version.trained),
        "inherited_terms": list(_inherited_terms(store, version)),
        "options": version.options,
        "fingerprints": state.fingerprints,
        "notes": notes(store, version, state),
        **facts,
        "tables": [
            table("versions", "Versions", ["version", "created", "by", "documents"], _versions(store)),
            table("sources", "Sources", ["file", "role", "bytes", "documents", "rejected"], sources),
            table("contents", "Scoring tables", ["fact", "value"], _flat(facts)),
            table("statistics", "Statistics", ["statistic", "rows", "fingerprint"], statistics),
            table("sizes", "Sizes", ["part", "bytes"], stored),
        ],
    }


def _versions(store: Store) -> list[tuple[Any, ...]]:
    rows: list[tuple[Any, ...]] = []
    for number in store.numbers():
        try:
            version = store.version(number)
            rows.append((number, version.created, version.command, version.documents))
        except ModelError:
            rows.append((number, "unreadable", None, None))
    return rows


def _flat(facts: dict[str, Any], prefix: str = "") -> list[tuple[str, Any]]:
    rows = []
    for name, value in facts.items():
        label = prefix + name.replace("_", " ")
        if isinstance(value, dict):
            rows += _flat(value, f"{label}: ")
        else:
            rows.append((label, ", ".join(map(str, value[:20])) if isinstance(value, list) else value))
    return rows


def difference(store: Store, old: Version, new: Version) -> dict[str, Any]:
    states = store.state(old), store.state(new)
    before, after = ({(s.path, s.role): s for s in state.sources} for state in states)
    sources = []
    for key in sorted(before | after):
        was, now = before.get(key), after.get(key)
        if not was or not now or was.identity != now.identity:
            change = "changed" if was and now else "added" if now else "withdrawn"
            sources.append((*key, change, was and was.documents, now and now.documents))
    prints = [state.fingerprints for state in states]
    statistics = [
        (name, *(sum(shard.rows for shard in state.totals.get(name, ())) for state in states))
        for name in sorted(prints[0] | prints[1])
        if prints[0].get(name) != prints[1].get(name)
    ]
    changed = [
        (part,) for part in sorted(old.parts | new.parts) if old.parts.get(part) != new.parts.get(part)
    ]
    options = [(name, old.options.get(name), value) for name, value in new.options.items()]
    return {
        "model": store.folder,
        "versions": [old.number, new.number],
        "tables": [
            table("sources", "Sources", ["file", "role", "change", "documents before", "after"], sources),
            table("statistics", "Changed statistics", ["statistic", "rows before", "after"], statistics),
            table("parts", "Changed parts", ["part"], changed),
            table(
                "options",
                "Changed options",
                ["option", "before", "after"],
                [o for o in options if o[1] != o[2]],
            ),
        ],
    }


def verify(store: Store, version: Version) -> int:
    """Reads every file that the version needs, and returns their number.

    Raises with each one that is wrong.
    """
    checksums = version.files | store.grouped_state(version).files
    if faults := [fault for name, known in checksums.items() if (fault := store.fault(name, known))]:
        raise ModelError(f"version {version.number} of {store.folder} is damaged: {'; '.join(faults[:10])}")
    return len(checksums)
