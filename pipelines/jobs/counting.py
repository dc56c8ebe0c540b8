"""`count` and `train`: brings a model up to date with its inputs, and publishes a version."""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import orjson

from pipelines.console import Console, duration, plural
from pipelines.jobs import count_inputs
from pipelines.jobs.count_pass import run_pass
from pipelines.jobs.history import Outcome
from pipelines.jobs.run_record import JobFailed, RunRecord, changed
from pipelines.options import Count, Train
from pipelines.runners.session import Session
from titlecore.corpus import accounts, splits
from titlecore.corpus.outcome import check_only_grown
from titlecore.corpus.split_reader import Receipt
from titlecore.corpus.splits import Slice
from titlecore.counts.summing import Shard
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.model import building, gathering, inspection, mending
from titlecore.model.changes import Addition, Changes, Request, find_changes
from titlecore.model.counting import Pass
from titlecore.model.packs import Listing
from titlecore.model.signatures import Signatures
from titlecore.model.state import COUNTS, MIXED, SECOND, Source, State, distinct, entries
from titlecore.model.store import Store, Version
from titlecore.model.stored_totals import StoredTotals
from titlecore.storage import FileInfo, join
from titlecore.tables import first_few
from titlecore.tagging.options import CountOptions
from titlecore.tagging.published import lexicon
from titlecore.text.segmenter import Segmenter

_REJECTS_JUDGED_ALONE = 20


class Update:
    """One run of the job. `listed` has the files of each role."""

    def __init__(
        self, options: Count, listed: Mapping[str, Sequence[FileInfo]], session: Session, outcome: Outcome
    ) -> None:
        self._options, self._session, self._outcome = options, session, outcome
        self._train = isinstance(options, Train)
        self._command = "train" if self._train else "count"
        self._record, self._console = RunRecord(self._command, options), Console(options.job.quiet)
        self._store = Store(options.model, session.files)
        reading = {role: changed(each) for role, each in count_inputs.read_options(options).items()}
        self._request = Request(
            count_inputs.named(options),
            count_inputs.apart(options, listed),
            reading,
            options.forget,
            options.append,
            options.full,
        )
        self._receipts: list[Receipt] = []
        self._faults: dict[str, str] = {}

    @cached_property
    def _signatures(self) -> Signatures:
        return Signatures(self._store)

    def run(self) -> None:
        options, store = self._options, self._store
        with store.updating():
            self._outcome.begin()
            with self._record.timed("plan"):
                previous = building.starting_point(store, options.dictionary)
                old = store.state(previous if previous.number else None)
                given = {k: v for k, v in dataclasses.asdict(options.counting).items() if k in options.given}
                settings = CountOptions(**{**previous.options, **given})
                changes = self._changes(previous, old)
            self._outcome.documents, self._outcome.model_version = previous.documents, previous.number or None
            state = replace(old, sources=changes.kept)
            withdraws = entries(old.sources, COUNTS) != entries(state.sources, COUNTS)
            if counts_change := bool(changes.additions or self._faults or withdraws):
                with self._record.timed("first pass"):
                    state = self._first_pass(previous, old, changes)
            if counts_change or options.full:
                with self._record.timed("second pass"):
                    state, candidates = self._second_pass(previous, old, state, changes.additions)
                previous = replace(previous, candidates=candidates)
            due = self._train and not building.is_trained(previous, state, settings)
            is_same = building.tidy(state) == old and dataclasses.asdict(settings) == previous.options
            if is_same and not due and not self._faults:
                self._console.say(
                    f"{self._command}: nothing has changed; {store.folder} is at version {previous.number}"
                )
                return
            if self._train:
                self._console.say("Fitting the learned methods...")
            with self._record.timed("fit" if self._train else "derive"):
                version = building.build(store, previous, state, settings, train=self._train)
            version = store.publish(replace(version, command=self._command), options.keep_versions)
            self._close(version, state, changes)

    def _changes(self, previous: Version, old: State) -> Changes:
        request, files = self._request, self._store.files
        cut = None
        if limit := self._options.job.limit:
            first = splits.limited(
                map(Slice.whole, request.listed["text"]), limit, self._options.reading, files
            )
            whole = {each.path for each in first if each.limit is None}
            if any(each.role == "text" and each.stamp and each.path not in whole for each in old.sources):
                raise UsageError(
                    f"--limit is for a trial, and {self._store.folder} holds more; use a new folder"
                )
            request = replace(
                request, listed={**request.listed, "text": request.listed["text"][: len(first)]}
            )
            cut = first[-1] if first else None
        homes = (self._store.home(previous), self._store.folder)
        changes = find_changes(old.sources, request, homes, self._signatures, files)
        self._faults = self._signatures.faults(
            old.files | building.derived(previous), read_all=self._options.full
        )
        self._signatures.save()
        if self._faults:
            mending.count_again(changes, self._faults, self._signatures, self._store.folder)
            self._outcome.warn(*(f"{fault}, and is being made again" for fault in self._faults.values()))
        if not old.sources and not changes.additions:
            raise UsageError(
                f"{self._command} needs INPUT: there is no model at {self._store.folder} to update"
            )
        for each in changes.additions:
            if cut and replace(cut, limit=None) == each.slice:
                each.slice = cut
        count_inputs.check(self._options, [each.slice for each in changes.additions], files)
        return changes

    def _pass(self, layer: str, version: Version, candidates: str | None = None) -> Pass:
        data, segmenter = self._store.data, version.parts["segmenter"]
        recipe = hashlib.sha256(orjson.dumps([segmenter, candidates, self._request.reading])).hexdigest()
        return Pass(self._store, layer, recipe, join(data, segmenter), candidates and join(data, candidates))

    def _run_pass(
        self, work: Pass, old: State, counted: list[Source], wanted: Sequence[tuple[Slice, ReadOptions]]
    ) -> tuple[list[Listing], dict[str, list[Shard]]]:
        """Of the layer's counts in `old`, those of `counted` stay."""
        if self._faults:
            carried = building.summed_anew(self._store, counted, work.layer)
        else:
            withdrawn = entries(old.sources, work.layer) - entries(counted, work.layer)
            carried = building.carried(self._store, old, work.layer, withdrawn)
        return run_pass(work, old, wanted, carried, self._options.job, self._session)

    def _first_pass(self, previous: Version, old: State, changes: Changes) -> State:
        work, counted = self._pass(COUNTS, previous), changes.counted
        packs, totals = self._run_pass(work, old, counted, [(a.slice, a.options) for a in changes.additions])
        self._receipts = [receipt for pack in packs for receipt in pack.receipts]
        self._outcome.new = accounts.counters(self._receipts)
        self._outcome.warn(*accounts.warnings(self._receipts))
        added, checksums = gathering.new_sources(packs, changes.additions, self._store)
        state = State([*changes.kept, *added], totals, old.checksums | checksums)
        if len(changes.counted) < len(counted):  # A file that had grown was read whole after all.
            surplus = replace(state, sources=[*counted, *added])
            state = replace(state, totals=self._run_pass(work, surplus, state.sources, [])[1])
        self._refuse_losses(old, state)
        return state

    def _refuse_losses(self, old: State, state: State) -> None:
        """Fails before anything is published.

        Each role is judged apart, so a catalogue cannot hide a bad corpus. A stray file among a few new
        records is judged against the whole model, as a fresh count would judge it.
        """
        folder, failure = self._store.folder, None
        for role in self._request.named:
            receipts, documents = [each for each in self._receipts if each.slice.role == role], None
            if sum(each.rejected for each in receipts) < _REJECTS_JUDGED_ALONE:
                documents = sum(source.documents for source in distinct(state.sources) if source.role == role)
            limit = self._options.job.max_reject_share
            failure = failure or accounts.too_many_rejects(receipts, limit, folder, documents)
        emptied = building.documents_of(old.sources) and not building.documents_of(state.sources)
        if (emptied or not any(source.documents for source in state.sources)) and not self._options.forget:
            failure = failure or "the inputs hold no document"
        if failure:
            self._write_record(failure, None)
            raise JobFailed(f"{failure}. The model is unchanged")

    def _lagging(self, state: State, candidates: str | None) -> list[Source]:
        """For each content whose second pass looked for other candidates, a file that still holds it."""
        found = []
        for source in state.sources:
            lags = source.role == "text" and source.candidates != candidates
            if lags and (file := self._signatures.file_of(source)):
                found.append(source.held_by(file, source.content))
        return distinct(found)

    def _second_pass(
        self, previous: Version, old: State, state: State, additions: list[Addition]
    ) -> tuple[State, str | None]:
        store = self._store
        arrays = lexicon.candidates(
            StoredTotals(store, state), Segmenter(store.arrays(previous, "segmenter"))
        )
        candidates = store.put_arrays("candidates", arrays) if arrays else None
        del arrays
        by_path = {source.path: source for source in state.sources if source.role == "text"}
        wanted = {by_path[a.slice.path].identity: a.slice for a in additions if a.slice.role == "text"}
        for source in self._lagging(state, candidates) if self._options.full else ():
            if source.identity not in wanted or wanted[source.identity].limit is None:
                wanted[source.identity] = Slice.whole(source.file)
        anew = {identity for identity, part in wanted.items() if not part.start and not part.before}
        counted = [source for source in state.sources if source.identity not in anew]
        todo = [(part, ReadOptions(**by_path[part.path].reading)) for part in wanted.values() if candidates]
        packs: list[Listing] = []
        totals = state.totals
        if todo or self._faults or entries(old.sources, SECOND) != entries(counted, SECOND):
            work = self._pass(SECOND, previous, candidates)
            packs, totals = self._run_pass(work, replace(state, sources=old.sources), counted, todo)
        found, sources = gathering.by_file(packs), []
        for source in state.sources:
            if part := wanted.get(source.identity):
                searched = found["text", part.path]
                check_only_grown(source.content, [receipt for _, receipt in searched], store.files)
                is_whole = source.identity in anew
                second = [*(() if is_whole else source.entries.get(SECOND, ())), *(e for e, _ in searched)]
                looked_for = candidates if is_whole or source.candidates == candidates else MIXED
                source = replace(source, entries={**source.entries, SECOND: second}, candidates=looked_for)
            sources.append(source)
        checksums = {name: checksum for pack in packs for name, checksum in pack.checksums.items()}
        return State(sources, totals, state.checksums | checksums), candidates

    def _write_record(self, failure: str | None, version: Version | None, **facts: Any) -> dict[str, Any]:
        summary = self._record.finish(
            failure,
            {"workers": self._options.runner.slots, **(version.options if version else {})},
            model={"path": self._store.folder, "version": version and version.number},
            counters=accounts.counters(self._receipts),
            files=accounts.by_file(self._receipts),
            warnings=self._outcome.warnings,
            **facts,
        )
        self._store.files.write_json(join(self._store.folder, "run.json"), summary, indent=True)
        return summary

    def _close(self, version: Version, state: State, changes: Changes) -> None:
        console, folder, seconds = self._console, self._store.folder, self._record.seconds
        self._outcome.documents, self._outcome.model_version = version.documents, version.number
        summary = self._write_record(None, version, changes=changes.told, fingerprints=state.fingerprints)
        console.say(
            f"{self._command}: version {version.number} of {folder}, with "
            f"{plural(version.documents, 'document')}"
        )
        for what, paths in changes.told.items():
            names = first_few([path.rpartition("/")[2] for path in paths])
            console.say(f"  {plural(len(paths), 'file')} {what}: {names}")
        console.losses(summary["counters"], summary["files"], folder)
        read = summary["counters"]["documents"]
        console.say(f"  {duration(seconds)}: {plural(read, 'record')} read, {read / seconds:,.0f} a second")
        for note in inspection.notes(self._store, version, state):
            console.say(f"  {note}")
