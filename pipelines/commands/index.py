"""`titlecore index`."""

from __future__ import annotations

from pipelines.console import Console
from pipelines.jobs import index
from pipelines.result_options import Index
from pipelines.runners.session import Session
from titlecore.corpus import splits
from titlecore.corpus.listing import list_inputs
from titlecore.errors import UsageError
from titlecore.exports.destination import resolved
from titlecore.formats.options import ReadOptions
from titlecore.model.store import Store
from titlecore.results.job_output import JobOutput
from titlecore.storage import absolute


def run(options: Index) -> None:
    reading = ReadOptions(
        title_field=options.catalogue_field,
        id_field=options.catalogue_id_field,
        encoding=options.catalogue_encoding,
    )
    with Session(options.runner, paths=[*options.inputs, *options.catalogue, options.output]) as session:
        files = session.files
        tags = {resolved(path): JobOutput.open(path, files, "tag") for path in options.inputs}
        if resolved(options.output) in {*tags, *map(resolved, options.catalogue)}:
            raise UsageError(f"the output {options.output} is also an input; choose another folder")
        if not files.info(options.output) and Store(options.output, files).numbers():
            raise UsageError(f"the output {options.output} is a model; choose another folder")
        for each in tags.values():
            if each.run["status"] != "done":
                Console().warn(f"The job in {each.folder.path} failed, so its tags may be incomplete.")
        listed = list_inputs(options.catalogue, files, exclude=[options.output])
        catalogues = [splits.Slice.whole(file, "catalogue") for file in listed]
        splits.check_inputs(catalogues, set(map(absolute, options.catalogue)), reading, files)
        index.run(options, list(tags.values()), catalogues, reading, session)
