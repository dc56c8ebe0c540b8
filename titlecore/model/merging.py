"""Adds models that were counted apart."""

import contextlib
import os
import shutil
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from titlecore.arrays import Arrays
from titlecore.counts.runs import Run
from titlecore.counts.summing import RunSum
from titlecore.errors import UsageError
from titlecore.model import building, drafts, parts
from titlecore.model.state import COUNTS, SAMPLES, SECOND, Source, State, entries
from titlecore.model.store import Store, Version
from titlecore.storage import join
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.options import CountOptions
from titlecore.text.segmenter import Segmenter


def merge(models: Sequence[Store], target: Store, keep: int) -> Version:
    """Publishes in `target` the sum of `models` and of what it held. Content in several counts once.

    The result is trained if any of them was, and builds on the starter model if any of them does. It has the
    settings and the folding of `target`, or else of the first model.
    """
    with contextlib.ExitStack() as exits:
        others = [store for store in models if store.folder != target.folder]
        versions = [(store, exits.enter_context(store.using())) for store in others]
        exits.enter_context(target.updating())
        if own := target.latest():
            versions.insert(0, (target, own))
        if not versions:
            raise UsageError(f"no model at {target.folder}")
        first_store, first = versions[0]
        for store, version in versions:
            if version.dictionary != first.dictionary:  # It is a hash of the folded words.
                raise UsageError(
                    f"{_named(store, version)} and {_named(first_store, first)} were counted with different "
                    "dictionaries or folding tables, so their counts cannot be added"
                )
        previous = own or building.first_version(first.parts["segmenter"], first.dictionary)
        previous = replace(previous, parts=previous.parts | _copy_segmenters(versions, target))
        draft = drafts.start(target, previous, _sum(versions, target), CountOptions(**first.options))
        draft = drafts.derive(draft)
        if trained := [version for _, version in versions if version.trained]:
            draft = drafts.fit(draft, any(map(drafts.is_from_starter, trained)))
        return target.publish(replace(draft.version, command="merge", candidates=None), keep)


def _copy_segmenters(versions: list[tuple[Store, Version]], target: Store) -> dict[str, str]:
    """Each language's, from the first model that has one. Returns their parts."""
    copied = {}
    for part in map(parts.segmenter, LANGUAGES):
        holders = [(store, version) for store, version in versions if part in version.parts]
        if len({_words(store.arrays(version, part)) for store, version in holders}) > 1:
            raise UsageError(
                f"{' and '.join(store.folder for store, _ in holders)} were counted with different "
                f"dictionaries or folding tables ({part}), so their counts cannot be added"
            )
        for store, version in holders[:1]:
            copied[part] = name = version.parts[part]
            _copy(store, target, {name: version.files[name]})
    return copied


def _words(segmenter: Arrays) -> bytes:
    return np.sort(segmenter["word_keys"]).tobytes()


def _named(store: Store, version: Version) -> str:
    opencc = Segmenter(store.arrays(version, "segmenter")).opencc
    return f"{store.folder} (OpenCC {opencc})" if opencc else store.folder


def _sum(versions: list[tuple[Store, Version]], target: Store) -> State:
    sources: dict[tuple[str, str], Source] = {}
    counted: dict[tuple[str, str, str], Source] = {}
    checksums: dict[str, str] = {}
    runs: dict[str, list[Run]] = defaultdict(list)
    for store, version in versions:
        state = store.state(version)
        state = replace(state, sources=_as_known(state.sources, counted.values()))
        repeated = [source for source in state.sources if source.identity in counted]
        added = [source for source in state.sources if source.identity not in counted]
        for layer in (COUNTS, SECOND):
            for name, run in building.carried(store, state, layer, entries(repeated, layer)):
                runs[name].append(run)
        needed = state.checksums_of(entries(added, COUNTS, SAMPLES, SECOND))
        _copy(store, target, needed)
        checksums |= needed
        for source in state.sources:
            shared = counted.setdefault(source.identity, source)
            other = sources.get((source.role, source.path))
            # Two machines may have held different files at one path.
            clash = other and other.identity != source.identity
            path = f"{source.path} (in {store.folder}, {source.digest[:8]})" if clash else source.path
            sources.setdefault(
                (source.role, path), shared.held_by(replace(source.file, path=path), source.content)
            )
    summer = RunSum(target.data, target.scratch, target.files)
    shards = {name: summer.extract_output(summer.merge_accumulators([found])) for name, found in runs.items()}
    return State(
        list(sources.values()), {name: [each] for name, each in shards.items() if each.rows}, checksums
    )


def _as_known(sources: list[Source], known: Iterable[Source]) -> list[Source]:
    """Format 1 hashed a compressed file as it was stored, so its sizes and counts have to tell it again."""

    def marks(source: Source) -> tuple[object, ...]:
        return (
            source.role,
            source.identity[2],
            os.path.basename(source.path),
            source.size,
            source.documents,
            source.characters,
        )

    alike = {marks(each): each for each in known}
    return [
        source.held_by(source.file, other.content)
        if (other := alike.get(marks(source)))
        and any(a.unpacked and not b.head for a, b in ((source, other), (other, source)))
        else source
        for source in sources
    ]


def _copy(store: Store, target: Store, checksums: dict[str, str]) -> None:
    for name, checksum in checksums.items():
        if target.fault(name, checksum):
            store.verify({name: checksum})
            with (
                store.files.open(join(store.data, name)) as old,
                target.files.create(join(target.data, name)) as new,
            ):
                shutil.copyfileobj(old, new, 1 << 20)
