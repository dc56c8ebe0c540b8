"""Counts one split into packs: all that a worker does in either pass."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from titlecore.arrays import load_arrays
from titlecore.corpus.split_reader import SplitReader
from titlecore.corpus.splits import Slice, Split
from titlecore.counts import sample
from titlecore.counts.runs import RunWriter, create_runs
from titlecore.counts.sample_runs import write_sample
from titlecore.counts.table import Table
from titlecore.counts.tally import Tally
from titlecore.formats.options import ReadOptions
from titlecore.model import tasks
from titlecore.model.packs import Pack, Span
from titlecore.model.state import COUNTS, SAMPLES
from titlecore.model.store import Store
from titlecore.storage import join
from titlecore.tagging.lexicon import count_plain
from titlecore.text.batch import Batch
from titlecore.text.segmenter import Segmenter

ROWS_IN_MEMORY = 3_000_000


@dataclass(frozen=True)
class Pass:
    """What a worker needs to know. `segmenter` and `candidates`, for the second pass, are paths."""

    store: Store
    layer: str
    recipe: str
    segmenter: str
    candidates: str | None = None

    @property
    def progress(self) -> str:
        return join(self.store.scratch, f"progress-{self.layer}")

    @property
    def sums(self) -> str:
        return join(self.store.scratch, f"sums-{self.layer}")


class SplitCounter:
    """Maps the pass's tables once, then counts any number of splits."""

    def __init__(self, work: Pass) -> None:
        self._work = work
        self._files = work.store.files
        self._segmenter = Segmenter(load_arrays(work.segmenter, self._files))
        self._candidates = load_arrays(work.candidates, self._files) if work.candidates else None
        # What this process has seen of one file's samples. Documents past these need not even be encoded.
        self._cutoffs: tuple[str, dict[str, sample.Cutoff]] = ("", {})

    def count(self, split: Split, options: ReadOptions) -> Pack:
        """Writes the split's packs, and returns that of its statistics, whose index is written last."""
        work, store = self._work, self._work.store
        first = work.layer == COUNTS
        rejects = join(store.folder, f"rejects-{split.name}.jsonl") if first else None
        spans: list[list[Span]] = []
        sample_spans: list[list[Span]] = []
        total = Tally() if len(split.slices) > 1 else None
        total_spans: list[Span] | None = [] if total else None
        with contextlib.ExitStack() as exits:
            reader = exits.enter_context(
                SplitReader(options, self._files, rejects, join(work.progress, split.name))
            )
            writer = exits.enter_context(self._create(work.layer, split))
            samples = exits.enter_context(self._create(SAMPLES, split)) if first else None
            for part in split.slices:
                tally = self._new_tally(part)
                spans.append([])
                for documents in reader.batches(part, digest=first):
                    batch = Batch(documents, self._segmenter)
                    for count in self._counters(part.role):
                        count(batch, tally)
                    if tally.size > ROWS_IN_MEMORY:
                        spans[-1] += _spill(tally, writer, total)
                spans[-1] += _spill(tally, writer, total)
                if (
                    total
                    and total_spans is not None
                    and (total.size > ROWS_IN_MEMORY or part is split.slices[-1])
                ):
                    total_spans += _spill(total, writer, None)
                if samples:
                    sample_spans.append(list(self._write_samples(tally, samples)))
        if samples:
            name = f"{SAMPLES}-{split.name}"
            Pack(name, work.recipe, [], sample_spans, None, samples.checksum).write(store.data, self._files)
        pack = Pack(
            f"{work.layer}-{split.name}", work.recipe, reader.receipts, spans, total_spans, writer.checksum
        )
        pack.write(store.data, self._files)
        return pack

    def _create(self, layer: str, split: Split) -> contextlib.AbstractContextManager[RunWriter]:
        return create_runs(join(self._work.store.data, f"{layer}-{split.name}.npy"), self._files)

    def _counters(self, role: str) -> list[Callable[[Batch, Tally], None]]:
        if (candidates := self._candidates) is None:
            return tasks.COUNTERS[role]
        return [lambda batch, tally: count_plain(batch, candidates, tally)]

    def _new_tally(self, part: Slice) -> Tally:
        if self._cutoffs[0] != (file := f"{part.role}:{part.path}"):
            self._cutoffs = (file, {})
        return Tally({group: cutoff.key for group, cutoff in self._cutoffs[1].items()})

    def _write_samples(self, tally: Tally, writer: RunWriter) -> Iterator[Span]:
        for group in sorted(tally.samples):
            if records := tally.samples.pop(group).records():
                cutoff = self._cutoffs[1].setdefault(group, sample.Cutoff(sample.BUDGET))
                cutoff.show(*sample.keys_and_sizes(records))
                run = write_sample(writer, records)
                yield group, run.start, run.stop


def _spill(tally: Tally, writer: RunWriter, total: Tally | None) -> list[Span]:
    """Moves the tally's statistics to disk, and adds them to `total`."""
    spans = []
    for name in sorted(tally.statistics):
        table = Table(tally.statistics.pop(name).rows())
        if len(table.rows):
            run = writer.write([table.rows])
            spans.append((name, run.start, run.stop))
            if total:
                total.add(name, table.keys, table.subs, table.counts)
    return spans
