"""The Beam options that follow `--`: parsed, and checked before anything starts."""

from __future__ import annotations

import argparse
import difflib
from typing import NoReturn

from apache_beam.options.pipeline_options import PipelineOptions, PortableOptions
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator

from pipelines.runners.options import RunnerOptions
from titlecore.errors import UsageError

# Beam's options that would contradict one of ours, and the flag to use instead.
_REPLACED = {"runner": "--runner", "direct_num_workers": "--workers", "direct_running_mode": "--workers"}
_ENVIRONMENTS = ("LOOPBACK", "EXTERNAL", "PROCESS", "DOCKER")


class _Parser(argparse.ArgumentParser):
    def add_value_provider_argument(self, *names: str, **_: object) -> None:
        self.add_argument(*names)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"Beam options: {message}")


def check(options: RunnerOptions) -> None:
    """Beam itself exits on a bad value and ignores a misspelt name."""
    parser = _Parser(allow_abbrev=False, add_help=False, conflict_handler="resolve")
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    given, unknown = parser.parse_known_args(options.beam_args)
    for name, flag in _REPLACED.items():
        if getattr(given, name) != parser.get_default(name):
            raise UsageError(f"use {flag} before `--`, in place of Beam's --{name}")
    if given.streaming:
        raise UsageError("Beam's --streaming does not apply: these are batch jobs")
    for name in ("flink_submit_uber_jar", "spark_submit_uber_jar", "output_executable_path"):
        if getattr(given, name):
            raise UsageError(f"Beam's --{name} is not supported: jobs are submitted through a job server")
    if given.environment_type not in (None, *_ENVIRONMENTS):
        known = ", ".join(_ENVIRONMENTS)
        raise UsageError(f"unknown --environment_type {given.environment_type!r}; choose from {known}")
    if options.runner != "direct":
        portable = PortableOptions(list(options.beam_args))
        if problems := portable.validate(PipelineOptionsValidator(portable, None)):
            raise UsageError(f"Beam options: {problems[0]}")
        return  # A job server has options of its own, which only it knows.
    if given.job_endpoint or given.environment_type:
        raise UsageError("--job_endpoint and --environment_type need --runner flink or --runner spark")
    if unknown:
        name = unknown[0].partition("=")[0]
        close = difflib.get_close_matches(name, parser._option_string_actions, 1, 0.8)
        raise UsageError(f"unknown Beam option {name}" + (f"; did you mean {close[0]}?" if close else ""))
