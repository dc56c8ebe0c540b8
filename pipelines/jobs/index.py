"""`index`: from parts of tags to one row for each work."""

from collections import Counter
from typing import Any

from pipelines.console import Console, duration, plural
from pipelines.jobs.history import Outcome
from pipelines.jobs.run_record import JobFailed, RunRecord
from pipelines.result_options import Index
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus import accounts
from titlecore.corpus.listing import list_inputs
from titlecore.corpus.splits import Slice, check_inputs
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.index import shards, works
from titlecore.index.shards import Indexing, Input
from titlecore.model.store import Store
from titlecore.results import opening
from titlecore.results.folder import OutputFolder
from titlecore.results.job_output import JobOutput
from titlecore.storage import FileSystem, absolute, real


def run(options: Index, folder: OutputFolder, session: Session, outcome: Outcome) -> None:
    reading = ReadOptions(
        title_field=options.catalogue_field,
        id_field=options.catalogue_id_field,
        encoding=options.catalogue_encoding,
    )
    tags = _opened_tags(options, folder.files)
    for each in tags:
        outcome.warn(*each.warnings)
    listed = list_inputs(options.catalogue, folder.files, exclude=[options.output])
    catalogues = [Slice.whole(file, "catalogue") for file in listed]
    check_inputs(catalogues, set(map(absolute, options.catalogue)), reading, folder.files)
    record, console = RunRecord("index", options), Console(options.quiet)
    mentions = sum(each.run["counters"].get("titles", 0) for each in tags)
    # The number of shards follows from the tags alone, so the parts are the same whatever the workers.
    names = tuple(map(folder.new_name, range(mentions // shards.HELD + 1)))
    job = Indexing(folder, names, options.max_documents, reading, shards.HELD)
    named = [
        *((each.path, each) for each in catalogues),
        *((part, None) for each in tags for part in each.parts),
    ]
    inputs = [Input(folder.new_name(number), *each) for number, each in enumerate(named)]
    with opening.writing(folder, {"command": "index"}, overwrite=options.overwrite):
        outcome.begin()
        with record.timed("run"):
            notes = _run_pipeline(inputs, job, session, console) if inputs else {}
        receipts = [notes[each.name] for each in inputs if each.catalogue]
        documents = sum(notes[each.name] for each in inputs if not each.catalogue)
        found: Counter[str] = Counter()
        parts = []
        for shard, name in enumerate(names):
            note = notes.get(name) or shards.merge_shard(shard, [], job).value
            parts.append({"part": f"part-{name}.{folder.extension}", "sha256": note.pop("sha256")})
            found.update(note)
        read, by_file = accounts.counters(receipts), accounts.by_file(receipts)
        failure = accounts.too_many_rejects(receipts, options.max_reject_share, folder.path)
        if found["mentions"] != mentions:
            failure = (
                f"the parts of {', '.join(options.inputs)} hold {found['mentions']:,} titles, "
                f"but run.json counts {mentions:,}; run the tag job again with --overwrite"
            )
        counters = {"documents": documents, **found, "catalogue_records": read["documents"]}
        counters |= {name: read[name] for name in read if name not in ("read", "documents", "characters")}
        outcome.new, outcome.documents = counters | {"read": documents}, documents
        summary = record.finish(
            failure, {"workers": options.runner.slots}, counters=counters, files=by_file, splits=parts
        )
        folder.publish(summary, {*names, *(each.name for each in inputs)}, ())

    figures = f"{plural(found['works'], 'work')}, {plural(found['mentions'], 'mention')}"
    console.say(f"index: {figures}, from {plural(documents, 'document')}, in {folder.path}")
    if catalogues:
        console.say(f"  {found['catalogued']:,} found among {plural(read['documents'], 'catalogue record')}")
    if found["truncated"]:
        console.say(
            f"  {found['truncated']:,} with more documents than --max-documents lists; all are counted"
        )
    console.losses(counters, by_file, folder.path)
    console.say(f"  {duration(record.seconds)}")
    if failure:
        raise JobFailed(failure)


def _opened_tags(options: Index, files: FileSystem) -> list[JobOutput]:
    tags = {real(path): JobOutput.open(path, files, "tag") for path in options.inputs}
    if real(options.output) in {*tags, *map(real, options.catalogue)}:
        raise UsageError(f"the output {options.output} is also an input; choose another folder")
    if not files.info(options.output) and Store(options.output, files).numbers():
        raise UsageError(f"the output {options.output} is a model; choose another folder")
    return list(tags.values())


def _run_pipeline(inputs: list[Input], job: Indexing, session: Session, console: Console) -> dict[str, Any]:
    import_beam()
    from transforms.index import IndexTitles

    works.folds()  # Forked workers inherit the table.
    weights = [found.size + 1 if (found := session.files.info(each.path)) else 1 for each in inputs]
    session.start(max(len(inputs), len(job.shards)))
    with console.progress("index", len(inputs) + len(job.shards), job.folder.progress, session.files):
        notes = session.run(
            inputs, lambda each: each | IndexTitles(job=job), weights=weights, scratch=job.folder.scratch
        )
    return {note.name: note.value for note in notes}
