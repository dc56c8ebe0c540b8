"""The first pass of an update, which counts every statistic of the new content."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from titlecore.corpus.accounts import Account
from titlecore.corpus.split_reader import Receipt
from titlecore.model import gathering, passes
from titlecore.model.passes import Output, Plan
from titlecore.model.sample_merging import Merger, merge_here
from titlecore.model.state import COUNTS, State
from titlecore.model.update import Update

_REJECTS_JUDGED_ALONE = 20


def plan(update: Update) -> Plan:
    if not update.counts_change:
        return Plan([], [])
    wanted = [(part, each.options) for each in update.changes.additions for part in each.slices]
    return update.plan(COUNTS, update.old, update.changes.counted, wanted)


def finish(update: Update, outputs: Iterable[Output], merge: Merger = merge_here) -> Update:
    if not update.counts_change:
        return update
    packs, totals = passes.gather(outputs, update.old, COUNTS)
    added, checksums = gathering.new_sources(packs, update.changes.additions, update.store, merge)
    state = State([*update.changes.kept, *added], totals, update.old.checksums | checksums)
    found = gathering.by_file(packs)
    parts = (part for each in update.changes.additions for part in each.slices)
    return replace(
        update, state=state, receipts=[r for part in parts for _, r in found[part.role, part.path]]
    )


def run(update: Update, count: Callable[[Plan], list[Output]], merge: Merger) -> Update:
    """Also withdraws the earlier counts of a file that had grown, if it had to be read whole after all."""
    counted = update.changes.counted
    update = finish(update, count(plan(update)), merge)
    if len(update.changes.counted) == len(counted):
        return update
    surplus = replace(update.state, sources=[*counted, *update.state.sources])
    _, totals = passes.gather(count(update.plan(COUNTS, surplus, update.state.sources, [])), surplus, COUNTS)
    return replace(update, state=replace(update.state, totals=totals))


def by_role(receipts: Iterable[Receipt]) -> dict[str, list[Receipt]]:
    found = defaultdict(list)
    for receipt in receipts:
        found[receipt.slice.role].append(receipt)
    return found


def refusal(update: Update, read: Mapping[str, Account], documents: Counter[str]) -> str | None:
    """Why the result must not be published, if too much was lost. `documents` are all that it holds.

    Each role is judged apart, so a catalogue cannot hide a bad corpus. A stray file among a few new
    records is judged against the whole model, as a fresh count would judge it.
    """
    for role, account in read.items():
        whole = documents[role] if account.counters["rejected"] < _REJECTS_JUDGED_ALONE else None
        if failure := account.too_many_rejects(update.settings.max_reject_share, update.store.folder, whole):
            return failure
    emptied = update.old.documents and not documents["text"]
    if (emptied or not documents.total()) and not update.request.forget:
        return "the inputs hold no document"
    return None
