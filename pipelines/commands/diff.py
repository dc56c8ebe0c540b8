"""`titlecore diff`."""

from pipelines.console import Console, show
from pipelines.result_options import Diff
from titlecore.diff import comparison, display
from titlecore.errors import UsageError
from titlecore.results.job_output import JobOutput
from transforms.filesystem import BeamFileSystem


def run(options: Diff) -> None:
    if len(options.folders) != 2:
        raise UsageError(
            f"name two outputs of `titlecore tag`, the old one first, not {len(options.folders)}"
        )
    files = BeamFileSystem(options.runner.beam_args)
    old, new = (JobOutput.open(folder, files, "tag") for folder in options.folders)
    for warning in [*old.warnings, *new.warnings]:
        Console().warn(f"titlecore: warning: {warning}")
    result = display.shown(comparison.compare(old, new, options.top, options.examples), old, new)
    show(result, options.json, most_rows=max(len(each["rows"]) for each in result["tables"]))
