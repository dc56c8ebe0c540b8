"""Hands the workers all that an update does in proportion to the data. Beam is imported only if they must."""

from collections.abc import Sequence
from typing import Any

from pipelines.console import Console, plural
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.model.drafts import Draft
from titlecore.model.packs import Listing, Pack
from titlecore.model.passes import Output, Plan
from titlecore.model.sample_merging import Share
from titlecore.model.signatures import Signatures
from titlecore.model.state import COUNTS
from titlecore.model.store import Store
from titlecore.storage import join

BYTES_VERIFIED_HERE = 256 << 20  # So many take about as long as starting a pipeline.


def _stages() -> Any:
    import_beam()
    import transforms.counting

    return transforms.counting


class CountStages:
    """`width` is the number of workers that the job will need in any case."""

    def __init__(self, session: Session, console: Console, width: int) -> None:
        self._session, self._console, self._width = session, console, width

    def count(self, plan: Plan) -> list[Output]:
        if not plan.tasks:
            return []
        work, weights = plan.tasks[0].work, [task.weight for task in plan.tasks]
        store = work.store
        self._console.uncut(plan.uncut if work.layer == COUNTS else [])
        if finished := sum(bool(task.pack) for task in plan.tasks):
            self._console.say(f"Carrying on from {plural(finished, 'finished split')}.")
        stage, label = _stages().CountSplits(store), "count" if work.layer == COUNTS else "second pass"
        store.files.delete_folder(work.progress)
        self._session.start(max(len(plan.tasks), self._width))
        with self._console.progress(label, sum(weights), work.progress, store.files):
            outputs = self._run(plan.tasks, stage, store, weights)
        Signatures(store).add_written(each for each in outputs if isinstance(each, Listing))
        return outputs

    def faults(self, store: Store, checksums: dict[str, str]) -> dict[str, str]:
        found = (store.files.info(join(store.data, name)) for name in checksums)
        sizes = [file.size if file else 0 for file in found]
        if sum(sizes) <= BYTES_VERIFIED_HERE:
            return store.faults(checksums)
        return dict(sorted(self._run(list(checksums.items()), _stages().FindFaults(store), store, sizes)))

    def merge_samples(self, store: Store, shares: Sequence[Share]) -> list[tuple[int, Pack]]:
        return self._run(shares, _stages().MergeSamples(store), store) if shares else []

    def through(self, draft: Draft, stage: Any) -> Draft:
        self._session.start(max(draft.shards, self._width))
        [draft] = self._run([draft], stage, draft.store)
        return draft

    def _run(self, items: Sequence[Any], stage: Any, store: Store, weights: list[int] | None = None) -> Any:
        return self._session.run(items, lambda each: each | stage, weights=weights, scratch=store.scratch)
