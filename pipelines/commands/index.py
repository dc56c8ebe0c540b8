"""`titlecore index`."""

from pipelines.jobs import index
from pipelines.jobs.history import History
from pipelines.result_options import Index
from pipelines.runners.session import Session
from titlecore.results.folder import OutputFolder


def run(options: Index) -> None:
    with Session(options.runner, paths=[*options.inputs, *options.catalogue, options.output]) as session:
        folder = OutputFolder(options.output, session.files, options.output_format)
        history = History(
            "index", folder.path, folder.files, options.metrics_file, lambda: folder.is_of("index")
        )
        history.check([*options.inputs, *options.catalogue])
        with history.run() as outcome:
            index.run(options, folder, session, outcome)
