"""`ingest`, `tag` and `headline`: from inputs to parts, carrying on from whatever is finished."""

from __future__ import annotations

import dataclasses
import hashlib
import os
from collections.abc import Sequence
from typing import Any

import orjson

from pipelines.console import Console, duration, plural
from pipelines.jobs.run_record import JobFailed, RunRecord, changed
from pipelines.options import PartsJob
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus import accounts, splits
from titlecore.corpus.splits import Slice, Split
from titlecore.errors import TitlecoreError, UsageError
from titlecore.results import examples, resuming
from titlecore.results.folder import Finished
from titlecore.results.parts import write_part
from titlecore.results.scoring import Scoring
from titlecore.storage import FileInfo, absolute, join, real


def identity(work: Scoring) -> dict[str, Any]:
    """All that the rows depend on but the inputs and the model's version. Defaults are left out."""
    scoring = changed(work.maker.options)
    for name in {"always", "never"} & scoring.keys():
        scoring[name] = hashlib.sha256(orjson.dumps(sorted(set(scoring[name])))).hexdigest()
    settings = {
        "command": work.maker.job,
        "model": work.version and work.version.model,
        "output format": work.extension,
        "read options": changed(work.reading),
        f"{work.maker.job} options": scoring,
        "kept fields": [work.maker.keep_fields, work.maker.with_text],
        "dedup": work.dedup,
    }
    return dict(orjson.loads(orjson.dumps(settings)))


def run(
    options: PartsJob,
    work: Scoring,
    listed: Sequence[FileInfo],
    method: str | None,
    session: Session,
    *,
    overwrite: bool,
) -> None:
    record, console, folder = RunRecord(work.maker.job, options), Console(options.job.quiet), work.folder
    files, slots = folder.files, options.runner.slots
    output = real(folder.path)
    for file in listed:
        if os.path.dirname(real(file.path)) == output:
            raise UsageError(f"the input {file.path} lies in the output folder; choose another for -o")
    wholes = [Slice.whole(file) for file in listed]
    splits.check_inputs(wholes, set(map(absolute, options.inputs)), work.reading, files)
    if options.job.limit:
        wholes = splits.limited(wholes, options.job.limit, work.reading, files)
        listed = listed[: len(wholes)]
    with folder.writing(identity(work), overwrite=overwrite):
        with record.timed("plan"):
            kept, left = resuming.carry_on(listed, folder, work.extension, work.maker.columns)
            if wholes and wholes[-1].limit is not None:
                left = [
                    dataclasses.replace(each, limit=wholes[-1].limit)
                    if each.path == wholes[-1].path
                    else each
                    for each in left
                ]
            groups, uncut = splits.plan(left, work.reading, files, slots, options.job.split_bytes)
            first = max((int(each.name.partition("-")[0]) + 1 for each in kept), default=0)
            todo = [Split(folder.new_name(number), group) for number, group in enumerate(groups, first)]
        console.uncut(uncut)
        if todo:
            with record.timed("run"):
                _run_splits(todo, kept, work, session, console)
        finished = folder.finished(work.extension)
        if missing := {each.name for each in todo} - {each.name for each in finished}:
            raise TitlecoreError(
                f"{plural(len(missing), 'split')} left no part in {folder.path}. "
                "Do the workers see that folder?"
            )
        folder.keep_only(finished)  # A worker that the engine replaced may have left half a file.
        _close(options, work, finished, len(kept), method, record)


def _run_splits(
    todo: list[Split], kept: list[Finished], work: Scoring, session: Session, console: Console
) -> None:
    import_beam()
    from transforms.splits import FindDuplicates, ScoreSplits

    weights = [each.weight for each in todo]
    session.start(len(todo))
    if work.dedup:
        items = [*((0, each.name) for each in kept), *enumerate(todo, 1)]
        shards = min(max(session.options.slots, sum(weights) >> 29), 1024)
        find = FindDuplicates(work, [each.name for each in todo], shards)
        session.run(items, lambda numbered: numbered | find, weights=[1] * len(kept) + weights)
    with console.progress(work.maker.job, sum(weights), work.progress, work.folder.files):
        session.run(todo, lambda each: each | ScoreSplits(work), weights=weights)


def _close(
    options: PartsJob,
    work: Scoring,
    finished: list[Finished],
    kept: int,
    method: str | None,
    record: RunRecord,
) -> None:
    """Writes the sample and `run.json` for all that the folder holds, and says what this run added."""
    folder, job, console = work.folder, work.maker.job, Console(options.job.quiet)
    receipts = [receipt for each in finished for receipt in each.receipts]
    counters, by_file = accounts.counters(receipts), accounts.by_file(receipts)
    failure = accounts.too_many_rejects(counters, options.job.max_reject_share, folder.path)
    if not failure and counters["unserved"] == counters["documents"] > 0:
        failure = f"the model could serve none of the documents: {', '.join(counters['unserved_by_reason'])}"
    chosen = examples.best(
        (row for each in finished for row in folder.examples(each.name)), examples.IN_A_JOB
    )
    with write_part(join(folder.path, "sample.jsonl"), {}, folder.files) as write:
        write(
            [{name: value for name, value in row.items() if name not in ("rank", "slice")} for row in chosen]
        )
    model = (
        {"path": work.store.folder, "version": work.version.number} if work.store and work.version else None
    )
    parts = [
        {
            "part": f"part-{each.name}.{work.extension}",
            "model_version": each.model_version,
            "method": each.method,
        }
        for each in finished
    ]
    settled = {"workers": options.runner.slots, **({"method": method} if method else {})}
    summary = record.finish(failure, settled, model=model, counters=counters, files=by_file, splits=parts)
    folder.files.write_json(join(folder.path, "run.json"), summary, indent=True)

    new = accounts.counters(receipt for each in finished[kept:] for receipt in each.receipts)
    found = [
        plural(counters.get(f"{noun}s", 0), noun)
        for noun in {"tag": ["title"], "headline": ["headline"]}.get(job, [])
    ]
    console.say(f"{job}: {', '.join([plural(counters['documents'], 'document'), *found])}, in {folder.path}")
    if kept:
        console.say(f"  {plural(kept, 'part')} kept from before; {plural(new['documents'], 'document')} new")
    if gone := [each for each in by_file if kept and not folder.files.info(each["path"])]:
        console.say(f"  {plural(len(gone), 'input')} moved or gone, whose rows stay; --overwrite drops them")
    if counters.get("fallbacks"):
        console.say(
            f"  {counters['fallbacks']:,} by the fallback, for want of a model with titles in their language"
        )
    console.losses(counters, by_file, folder.path)
    if new["documents"]:
        rate = (
            f"{new['documents'] / record.seconds:,.0f} documents "
            f"({new['characters'] / record.seconds:,.0f} characters)"
        )
        console.say(f"  {duration(record.seconds)}: {rate} a second")
    if failure:
        raise JobFailed(failure)
