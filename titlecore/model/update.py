"""One update of a model: what it has been asked for, and what follows from that before anything is read."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import orjson

from titlecore.corpus import splits
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice
from titlecore.errors import UsageError
from titlecore.formats.options import CatalogueOptions, ReadOptions
from titlecore.model import building, drafts, mending, parts, passes
from titlecore.model.changes import Changes, Request, find_changes
from titlecore.model.counting import Pass
from titlecore.model.settings import Settings
from titlecore.model.signatures import Signatures
from titlecore.model.state import COUNTS, EDITION, Source, State, entries
from titlecore.model.store import Store, Version
from titlecore.storage import join
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.options import CountOptions


@dataclass(frozen=True)
class Update:
    """`old` is the state of `previous`, and `state` is what has become of it so far.

    `faults` are the damaged data files that are being made again. `receipts` come from the first pass. One
    that `is_rewritten` has new groups or signatures, which only a new version can keep.
    """

    store: Store
    request: Request
    settings: Settings
    previous: Version
    options: CountOptions
    old: State
    changes: Changes
    faults: dict[str, str]
    state: State
    receipts: Sequence[Receipt] = ()
    is_rewritten: bool = False

    @property
    def counts_change(self) -> bool:
        withdraws = entries(self.old.sources, COUNTS) != entries(self.changes.kept, COUNTS)
        return bool(self.changes.additions or self.faults or withdraws)

    @property
    def is_idle(self) -> bool:
        """Whether the next version would be the same as the last, but for its learned parts."""
        same_options = asdict(self.options) == self.previous.options
        return same_options and not self.faults and not self.is_rewritten and self.state.tidied() == self.old

    def plan(
        self, layer: str, summed: State, staying: list[Source], wanted: Sequence[tuple[Slice, ReadOptions]]
    ) -> passes.Plan:
        """A pass that counts `wanted`, and keeps the counts of `staying` from the totals of `summed`."""
        store, stored = self.store, self.previous.parts
        segmenters = [stored[name] for name in map(parts.segmenter, LANGUAGES) if name in stored]
        candidates = None if layer == COUNTS else self.previous.candidates
        kinds = [(each.path, own.kind) for each, own in wanted if isinstance(own, CatalogueOptions)]
        recipe = hashlib.sha256(
            orjson.dumps([EDITION, segmenters, candidates, self.request.reading, *kinds])
        ).hexdigest()
        paths = (
            tuple(join(store.data, name) for name in segmenters),
            candidates and join(store.data, candidates),
        )
        if self.faults:
            carried = building.summed_anew(store, staying, layer)
        else:
            withdrawn = entries(summed.sources, layer) - entries(staying, layer)
            carried = building.carried(store, summed, layer, withdrawn, self.settings.find_faults)
        return passes.plan(Pass(store, layer, recipe, *paths), summed, wanted, carried, self.settings)

    def draft(self) -> drafts.Draft:
        return drafts.start(self.store, self.previous, self.state, self.options)


def begin(store: Store, request: Request, settings: Settings) -> Update:
    return all_at_once(*prepare(store, request, settings))


def prepare(store: Store, request: Request, settings: Settings) -> tuple[Update, Signatures]:
    """An update that knows its model and what is damaged in it, but not yet its changes."""
    previous = building.starting_point(store, settings.dictionary)
    old = store.grouped_state(previous if previous.number else None)
    for group in old.groups:
        store.group(group, mend=True)
    options, signatures = CountOptions(**{**previous.options, **settings.counting}), Signatures(store)
    checksums = old.files | building.derived(previous)
    faults = signatures.faults(checksums, settings.find_faults, read_all=request.full)
    return Update(store, request, settings, previous, options, old, Changes(), faults, old), signatures


def all_at_once(update: Update, signatures: Signatures) -> Update:
    """The prepared update with the changes to all its sources."""
    store, request, cut = update.store, update.request, None
    old = store.opened(update.old)
    if update.settings.limit:
        request, cut = _limited(request, update.settings.limit, old, store)
    update = with_changes(replace(update, request=request, old=old), signatures)
    signatures.save()
    for each in update.changes.additions:
        if cut and replace(cut, limit=None) == each.slice:
            each.slice = cut
    return update


def with_changes(update: Update, signatures: Signatures) -> Update:
    store, homes = update.store, (update.store.home(update.previous), update.store.folder)
    changes = find_changes(update.old.sources, update.request, homes, signatures, store.files)
    if update.faults:
        mending.count_again(changes, update.faults, signatures, store.folder)
    if update.request.full:
        mending.renew(changes, signatures)
    return replace(update, changes=changes, state=replace(update.old, sources=changes.kept))


def _limited(request: Request, limit: int, old: State, store: Store) -> tuple[Request, Slice | None]:
    """The request for the files that hold the first `limit` documents, and the slice of the last of them."""
    texts, reading = request.listed["text"], ReadOptions(**request.reading["text"])
    first = splits.limited(map(Slice.whole, texts), limit, reading, store.files)
    whole = {each.path for each in first if each.limit is None}
    if any(each.role == "text" and each.stamp and each.path not in whole for each in old.sources):
        raise UsageError(f"--limit is for a trial, and {store.folder} holds more; use a new folder")
    listed = {**request.listed, "text": texts[: len(first)]}
    return replace(request, listed=listed), first[-1] if first else None
