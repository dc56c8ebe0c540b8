"""The Beam options that follow `--`: parsed, and checked before anything starts."""

import difflib
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from apache_beam.options.pipeline_options import PipelineOptions

from pipelines.runners.options import RunnerOptions
from titlecore.errors import UsageError
from titlecore.storage import is_url

# Beam's options that would contradict one of ours, and the flag to use instead.
_REPLACED = {"runner": "--runner", "direct_num_workers": "--workers", "direct_running_mode": "--workers"}
_UBER_JARS = ("flink_submit_uber_jar", "spark_submit_uber_jar")
_UNSUPPORTED = (*_UBER_JARS, "output_executable_path", "template_location", "dry_run", "streaming")
_ENVIRONMENTS = ("LOOPBACK", "EXTERNAL", "PROCESS", "DOCKER")


def _refuse(message: str) -> NoReturn:
    raise UsageError(f"Beam options: {message}")


def check(options: RunnerOptions, paths: Sequence[str] = ()) -> None:
    """Beam itself exits on a bad value and ignores a misspelt name. `paths` are all that the job uses."""
    parsers: list[Any] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    [parser] = parsers
    parser.error = _refuse
    given, unknown = parser.parse_known_args(options.beam_args)
    for name, flag in _REPLACED.items():
        if getattr(given, name) != parser.get_default(name):
            raise UsageError(f"use {flag} before `--`, in place of Beam's --{name}")
    for name in _UNSUPPORTED:
        if getattr(given, name):
            raise UsageError(f"Beam's --{name} is not supported: the command runs batch jobs to their end")
    if given.environment_type not in (None, *_ENVIRONMENTS):
        known = ", ".join(_ENVIRONMENTS)
        raise UsageError(f"unknown --environment_type {given.environment_type!r}; choose from {known}")
    if options.runner in ("direct", "dataflow") and (given.job_endpoint or given.environment_type):
        raise UsageError("--job_endpoint and --environment_type need --runner flink, spark or prism")
    if unknown and options.runner not in ("flink", "spark"):  # Java has options that Python does not know.
        name = unknown[0].partition("=")[0]
        close = difflib.get_close_matches(name, re.findall(r"--\w+", parser.format_usage()), 1, 0.8)
        raise UsageError(f"unknown Beam option {name}" + (f"; did you mean {close[0]}?" if close else ""))
    local = [path for path in paths if not is_url(path)]
    if local and (options.runner == "dataflow" or given.environment_type == "DOCKER"):
        raise UsageError(f"{local[0]}: workers in containers cannot reach a local path; use a URL")
    if options.runner == "dataflow":  # Beam would create a bucket, or start machines that lack titlecore.
        if not (given.project and given.region and (given.temp_location or "").startswith("gs://")):
            raise UsageError("Dataflow needs --project, --region and --temp_location=gs://… after `--`")
        if not (given.extra_packages or given.sdk_container_image):
            raise UsageError("Dataflow's workers need titlecore: pass --extra_package=WHEEL after `--`")
