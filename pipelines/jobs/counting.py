"""`count` and `train`: brings a model up to date with its inputs, and publishes a version."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from pipelines.console import Console, duration, plural
from pipelines.jobs import count_inputs
from pipelines.jobs.count_stages import CountStages
from pipelines.jobs.history import Outcome
from pipelines.jobs.run_record import JobFailed, RunRecord, changed
from pipelines.options import Count, Train
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus import accounts
from titlecore.corpus.split_reader import Receipt
from titlecore.errors import UsageError
from titlecore.model import drafts, first_pass, inspection, second_pass, tasks
from titlecore.model.changes import Request
from titlecore.model.drafts import Draft
from titlecore.model.store import Store, Version
from titlecore.model.update import Settings, Update, begin
from titlecore.storage import FileInfo, join
from titlecore.tables import first_few
from titlecore.tagging.options import TuneOptions
from titlecore.works import catalogue_files

_FITTED_AT_ONCE = 2  # Most corpora have one language to tag, whose tagger is fitted beside the headliner.


class CountJob:
    """One run of the job. `listed` has the files of each role.

    The launcher plans each stage from the outputs of the last, and publishes. The workers do the rest.
    """

    def __init__(
        self, options: Count, listed: Mapping[str, Sequence[FileInfo]], session: Session, outcome: Outcome
    ) -> None:
        self._options, self._listed, self._session, self._outcome = options, listed, session, outcome
        self._train = isinstance(options, Train)
        self._starter = isinstance(options, Train) and options.starter
        self._tuning = drafts.checked_tuning(
            options.tuning if isinstance(options, Train) else TuneOptions(), self._starter
        )
        self._command = "train" if self._train else "count"
        self._record, self._console = RunRecord(self._command, options), Console(options.job.quiet)
        self._store = Store(options.model, session.files)
        self._stages = CountStages(session, self._console, _FITTED_AT_ONCE if self._train else 1)
        self._receipts: Sequence[Receipt] = ()

    def run(self) -> None:
        store, timed = self._store, self._record.timed
        with store.updating():
            self._outcome.begin()
            with timed("plan"):
                update = self._begin()
            if update.counts_change:
                with timed("first pass"):
                    update = self._first_pass(update)
            if update.counts_change or self._options.full:
                with timed("second pass"):
                    update = self._second_pass(update)
            is_due = self._train and not (
                drafts.is_trained(update.previous, update.state, update.options)
                and drafts.is_from_starter(update.previous) == self._starter
                and self._is_tuned(update)
            )
            if update.is_idle and not is_due:
                self._console.say(
                    f"{self._command}: nothing has changed; {store.folder} is at version "
                    f"{update.previous.number}"
                )
                return
            with timed("fit" if self._train else "derive"):
                version = replace(self._build(update.draft()).version, command=self._command)
            self._close(store.publish(version, self._options.keep_versions), update)

    def _is_tuned(self, update: Update) -> bool:
        """Whether the adapter is as asked for, if one is."""
        wanted = drafts.tuned(drafts.basis(update.state, update.options), self._starter, self._tuning)
        return not self._tuning.neural or drafts.tuning_of(update.previous) == wanted

    def _begin(self) -> Update:
        options, job = self._options, self._options.job
        reading = {role: changed(each) for role, each in count_inputs.read_options(options).items()}
        named, listed = count_inputs.named(options), count_inputs.apart(options, self._listed)
        kinds = catalogue_files.kinds_by_path(options.catalogue, listed["catalogue"])
        request = Request(named, listed, reading, options.forget, options.append, options.full, kinds=kinds)
        settings = Settings(
            dictionary=options.dictionary,
            counting={k: v for k, v in dataclasses.asdict(options.counting).items() if k in options.given},
            limit=job.limit,
            max_reject_share=job.max_reject_share,
            slots=options.runner.slots,
            split_bytes=job.split_bytes,
            find_faults=self._stages.faults,
        )
        update = begin(self._store, request, settings)
        self._outcome.warn(*(f"{fault}, and is being made again" for fault in update.faults.values()))
        if not update.old.sources and not update.changes.additions:
            raise UsageError(
                f"{self._command} needs INPUT: there is no model at {self._store.folder} to update"
            )
        count_inputs.check(options, [each.slice for each in update.changes.additions], self._store.files)
        self._outcome.documents = update.previous.documents
        self._outcome.model_version = update.previous.number or None
        return update

    def _first_pass(self, update: Update) -> Update:
        update = first_pass.run(update, self._stages.count, self._stages.merge_samples)
        self._receipts = update.receipts
        self._outcome.new = accounts.counters(self._receipts)
        self._outcome.warn(*accounts.warnings(self._receipts))
        if failure := first_pass.refusal(update):
            self._write_record(failure, None)
            raise JobFailed(f"{failure}. The model is unchanged")
        return update

    def _second_pass(self, update: Update) -> Update:
        import_beam()
        from transforms.training import MakeParts

        search = second_pass.aim(update, self._stages.through(update.draft(), MakeParts(tasks.CANDIDATES)))
        return second_pass.finish(search, self._stages.count(second_pass.plan(search)))

    def _build(self, draft: Draft) -> Draft:
        import_beam()
        from transforms.training import DeriveTables, FitModel

        if not self._train:
            return self._stages.through(draft, DeriveTables())
        tuning = (
            f", then tuning the encoder for up to {self._tuning.neural_minutes:g} min" * self._tuning.neural
        )
        self._console.say(f"Fitting the learned methods{tuning}...")
        fit = FitModel(starter=self._starter, **dataclasses.asdict(self._tuning))
        return self._stages.through(draft, DeriveTables() | fit)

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

    def _close(self, version: Version, update: Update) -> None:
        state, changes = update.state, update.changes
        console, folder, seconds = self._console, self._store.folder, self._record.seconds
        self._outcome.documents, self._outcome.model_version = version.documents, version.number
        summary = self._write_record(None, version, changes=changes.told, fingerprints=state.fingerprints)
        console.say(
            f"{self._command}: version {version.number} of {folder}, with "
            f"{plural(version.documents, 'document')}"
        )
        if drafts.tuning_of(update.previous) and not drafts.tuning_of(version):
            console.say("  The tuned encoder was out of date, and is dropped; --neural tunes it again.")
        for what, paths in changes.told.items():
            names = first_few([path.rpartition("/")[2] for path in paths])
            console.say(f"  {plural(len(paths), 'file')} {what}: {names}")
        console.losses(summary["counters"], summary["files"], folder)
        read = summary["counters"]["documents"]
        console.say(f"  {duration(seconds)}: {plural(read, 'record')} read, {read / seconds:,.0f} a second")
        for note in inspection.notes(self._store, version, state):
            console.say(f"  {note}")
