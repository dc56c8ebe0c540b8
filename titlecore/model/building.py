"""From counts to a version that can be published: sums to make, then tables to derive and fit."""

from __future__ import annotations

import functools
import hashlib
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace

import numpy as np
import orjson

from titlecore.arrays import Arrays
from titlecore.counts.runs import Run
from titlecore.errors import UsageError
from titlecore.memory import release_freed
from titlecore.model import tasks
from titlecore.model.packs import runs_of
from titlecore.model.state import COUNTS, SAMPLES, SECOND, Entry, Source, State, distinct, entries
from titlecore.model.store import Store, Version, now
from titlecore.model.stored_totals import StoredTotals
from titlecore.tagging.options import CountOptions
from titlecore.text.dictionary import read_dictionary
from titlecore.text.segmenter import Segmenter, default_segmenter


def first_version(segmenter: str, dictionary: str) -> Version:
    """What stands before a new model's first version. It is never published."""
    return Version(uuid.uuid4().hex, 0, now(), "", dictionary, {}, {"segmenter": segmenter}, 0, None, None)


def derived(version: Version) -> dict[str, str]:
    """The checksums of the files that every update makes anew, and so can mend."""
    return {name: version.files[name] for part, name in version.parts.items() if part in tasks.DERIVED}


def starting_point(store: Store, dictionary: str | None) -> Version:
    """The version that an update builds on. A model keeps the dictionary that it was first counted with."""
    latest = store.latest()
    if latest:
        store.verify({name: each for name, each in latest.files.items() if name not in derived(latest)})
        if dictionary is None:
            return latest
    segmenter = (
        Segmenter.build(read_dictionary(dictionary, store.files)) if dictionary else default_segmenter()
    )
    words = hashlib.sha256(np.sort(segmenter.word_keys).tobytes()).hexdigest()
    if latest and latest.dictionary != words:
        raise UsageError(
            f"the model {store.folder} was counted with another dictionary "
            f"than {dictionary}. Words would be cut "
            "differently, so the counts would be incompatible: count into a new model folder"
        )
    return latest or first_version(store.put_arrays("segmenter", segmenter.arrays), words)


def in_layer(statistic: str, layer: str) -> bool:
    return statistic.startswith(f"{SECOND}/") == (layer == SECOND)


def carried(store: Store, state: State, layer: str, withdrawn: set[Entry]) -> Iterator[tuple[str, Run]]:
    """The runs whose sum is a layer's totals less the withdrawn entries, checksums verified."""
    totals = StoredTotals(store, state)
    store.verify(state.checksums_of(withdrawn))
    for name, shards in state.totals.items():
        if in_layer(name, layer):
            store.verify({shard.file: shard.checksum for shard in shards})
            yield from ((name, run) for run in totals.runs(name))
    yield from runs_of(withdrawn, store.data, store.files, sign=-1)


def summed_anew(store: Store, sources: Iterable[Source], layer: str) -> Iterator[tuple[str, Run]]:
    """The runs whose sum is a layer's totals, for when the stored ones cannot be built on."""
    return runs_of(entries(sources, layer), store.data, store.files)


def tidy(state: State) -> State:
    """The state with its sources in order, and without the packs that none of them needs."""
    return State(
        sorted(state.sources, key=lambda source: (source.role, source.path)),
        dict(sorted(state.totals.items())),
        state.checksums_of(entries(state.sources, COUNTS, SAMPLES, SECOND)),
    )


def documents_of(sources: Iterable[Source]) -> int:
    return sum(source.documents for source in distinct(sources) if source.role == "text")


def basis(state: State, options: CountOptions) -> str:
    """Equal for two states that give the same tables."""
    contents = sorted({source.identity for source in state.sources})
    return hashlib.sha256(orjson.dumps([state.fingerprints, contents, options])).hexdigest()


def is_trained(version: Version, state: State, options: CountOptions) -> bool:
    """Whether the learned parts were fitted to these very counts."""
    return bool(version.trained and version.trained["basis"] == basis(state, options))


def build(store: Store, previous: Version, state: State, options: CountOptions, *, train: bool) -> Version:
    """Stores the parts of the next version. Without `train`, it keeps the learned parts of the last."""
    state = tidy(state)
    segmenter = Segmenter(store.arrays(previous, "segmenter"))
    totals = StoredTotals(store, state)
    version = replace(
        previous, options=asdict(options), documents=documents_of(state.sources), home=store.folder
    )
    version = _with_parts(store, version, tasks.derive(totals, segmenter, options))
    if train and not is_trained(previous, state, options):
        store.verify(state.checksums_of(entries(state.sources, SAMPLES)))
        learned = tasks.fit(totals, functools.partial(store.arrays, version), segmenter)
        trained = {"created": now(), "documents": version.documents, "basis": basis(state, options)}
        version = replace(_with_parts(store, version, learned), trained=trained)
    return replace(version, parts=dict(sorted((version.parts | store.put_state(state)).items())))


def _with_parts(store: Store, version: Version, made: Iterator[tuple[str, Arrays]]) -> Version:
    """Each part leaves memory before the next is made. An empty one takes the place of the old, as none."""
    parts = dict(version.parts)
    release_freed()
    for part, arrays in made:
        parts.pop(part, None)
        if arrays:
            parts[part] = store.put_arrays(part, arrays)
        del arrays
        release_freed()
    return replace(version, parts=parts)
