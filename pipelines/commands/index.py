"""`titlecore index`."""

from __future__ import annotations

from pipelines.jobs import index
from pipelines.jobs.history import History, Outcome
from pipelines.result_options import Index
from pipelines.runners.session import Session
from titlecore.corpus import splits
from titlecore.corpus.listing import list_inputs
from titlecore.errors import UsageError
from titlecore.formats.options import ReadOptions
from titlecore.model.store import Store
from titlecore.results.folder import OutputFolder
from titlecore.results.job_output import JobOutput
from titlecore.storage import absolute, real


def run(options: Index) -> None:
    with Session(options.runner, paths=[*options.inputs, *options.catalogue, options.output]) as session:
        folder = OutputFolder(options.output, session.files)
        history = History(
            "index", folder.path, folder.files, options.metrics_file, lambda: folder.is_of("index")
        )
        history.check([*options.inputs, *options.catalogue])
        with history.run() as outcome:
            _run(options, session, outcome)


def _run(options: Index, session: Session, outcome: Outcome) -> None:
    files = session.files
    reading = ReadOptions(
        title_field=options.catalogue_field,
        id_field=options.catalogue_id_field,
        encoding=options.catalogue_encoding,
    )
    tags = {real(path): JobOutput.open(path, files, "tag") for path in options.inputs}
    if real(options.output) in {*tags, *map(real, options.catalogue)}:
        raise UsageError(f"the output {options.output} is also an input; choose another folder")
    if not files.info(options.output) and Store(options.output, files).numbers():
        raise UsageError(f"the output {options.output} is a model; choose another folder")
    for each in tags.values():
        outcome.warn(*each.warnings)
    listed = list_inputs(options.catalogue, files, exclude=[options.output])
    catalogues = [splits.Slice.whole(file, "catalogue") for file in listed]
    splits.check_inputs(catalogues, set(map(absolute, options.catalogue)), reading, files)
    index.run(options, list(tags.values()), catalogues, reading, session, outcome)
