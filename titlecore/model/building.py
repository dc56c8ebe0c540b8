"""What an update builds on: the last version, and the runs that carry its counts over."""

import hashlib
import uuid
from collections.abc import Iterable, Iterator

import numpy as np

from titlecore.counts.runs import Run
from titlecore.errors import UsageError
from titlecore.model import tasks
from titlecore.model.packs import runs_of
from titlecore.model.state import SECOND, Entry, Source, State, entries
from titlecore.model.store import FaultFinder, Store, Version, now
from titlecore.model.stored_totals import StoredTotals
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
    folds = store.arrays(latest, "segmenter")["folds"] if latest else None
    words_given = dictionary and read_dictionary(dictionary, store.files)
    segmenter = Segmenter.build(words_given, folds) if words_given else default_segmenter()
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


def carried(
    store: Store, state: State, layer: str, withdrawn: set[Entry], find_faults: FaultFinder = Store.faults
) -> Iterator[tuple[str, Run]]:
    """The runs whose sum is a layer's totals less the withdrawn entries, checksums verified."""
    totals, names = StoredTotals(store, state), [name for name in state.totals if in_layer(name, layer)]
    shards = {shard.file: shard.checksum for name in names for shard in state.totals[name]}
    store.verify(state.checksums_of(withdrawn) | shards, find_faults)
    yield from ((name, run) for name in names for run in totals.runs(name))
    yield from runs_of(withdrawn, store.data, store.files, sign=-1)


def summed_anew(store: Store, sources: Iterable[Source], layer: str) -> Iterator[tuple[str, Run]]:
    """The runs whose sum is a layer's totals, for when the stored ones cannot be built on."""
    return runs_of(entries(sources, layer), store.data, store.files)
