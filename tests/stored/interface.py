"""The public interface, as one promise a line, such that an addition adds lines and changes none.

At a release, `python tests/stored/interface.py >interface-VERSION.txt` stores its promises. Never edit those.
"""

import contextlib
import dataclasses
import importlib.util
import inspect
import io
import json
import re
import runpy
import sys
import tempfile
import typing
from pathlib import Path
from unittest import mock

import titlecore
import transforms
from pipelines.cli import main
from pipelines.commands import COMMANDS
from pipelines.parsing import options_of
from titlecore.formats.options import FORMATS, ReadOptions
from titlecore.headlining.options import HeadlineOptions
from titlecore.results.schemas import COLUMNS
from titlecore.tagging.options import TagOptions

_SAMPLE = Path(titlecore.__file__).with_name("demo")
_SERVERS = ("pipelines.runners.job_server", "pipelines.runners.worker_pool")
_SCRIPTS = (
    "pipelines.__main__",
    "pipelines.runners.jvm",
    *(
        f"benchmarks.{name}"
        for name in ("clusters", "lag", "runners", "speed", "starter", "tagging_accuracy")
    ),
)
# The keys of these objects in run.json depend on the input, or on how the job goes about its work.
_OPEN_OBJECTS = ("fingerprints", "timings")


def python_names():
    for package in (titlecore, transforms):
        for name in package.__all__:
            value, path = getattr(package, name), f"{package.__name__}.{name}"
            if typing.is_typeddict(value):
                for field, kind in typing.get_type_hints(value, include_extras=True).items():
                    yield f"{path} has the key {field}: {inspect.formatannotation(kind)}"
            elif inspect.isclass(value) and issubclass(value, Exception):
                yield from (f"{path} is a {base.__name__}" for base in value.__mro__)
            else:
                yield from _arguments(path, value)
    for field in dataclasses.fields(titlecore.Document):
        yield f"titlecore.Document has the field {field.name}: {field.type}"
    for name, member in inspect.getmembers(titlecore.Model):
        if isinstance(member, property):
            yield f"titlecore.Model has the property {name}"
        elif not name.startswith("_"):
            yield from _arguments(f"titlecore.Model.{name}", member)
    for task, options in (("reading", ReadOptions), ("tagging", TagOptions), ("headlining", HeadlineOptions)):
        yield from _arguments(f"**options for {task}", options)


def _arguments(path, function):
    required = []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        bare = each.replace(annotation=each.empty)
        positional = each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD, each.VAR_POSITIONAL)
        if each.kind != each.POSITIONAL_ONLY:
            yield f"{path} takes {bare}"
        if positional:
            yield f"{path} takes {each.name} in place {place}"
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            required.append(each.name)
    yield f"{path} requires only {required}"


def commands():
    for name, (command, _) in COMMANDS.items():
        defaults, options = dict(_defaults(command)), list(options_of(command))
        for each in options:
            flag = each.metadata["metavar"] if each.metadata.get("positional") else each.flag
            kind = each.kind.__name__ + "..." * each.several
            yield f"{name} {flag} is {kind}, by default {defaults[each.name]!r}"
            if short := each.metadata.get("short"):
                yield f"{name} {flag} is also {short}"
            yield from (f"{name} {flag} may be {choice}" for choice in each.metadata.get("choices") or ())
        yield f"{name} requires only {sorted(each.name for each in options if each.metadata.get('required'))}"
        yield from (
            f"{name} --help lists {flag}" for flag in _help(main, [*name.split(), "--help"]) & {"--config"}
        )
    yield from (f"--format may be {name}" for name in FORMATS)


def _defaults(command):
    hints = typing.get_type_hints(command)
    for field in dataclasses.fields(command):
        if dataclasses.is_dataclass(hints[field.name]):
            yield from _defaults(hints[field.name])
        else:
            yield field.name, None if field.default is dataclasses.MISSING else field.default


def _help(function, *arguments, **keywords):
    """The flags and the choices that a call prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.suppress(SystemExit):
        function(*arguments, **keywords)
    return set(re.findall(r"--[\w-]+|(?<=[{,])\w+(?=[,}])", printed.getvalue()))


def entry_points():
    for module in _SERVERS:
        with mock.patch.object(sys, "argv", [module, "--help"]):
            words = _help(runpy.run_path, importlib.util.find_spec(module).origin, run_name="__main__")
        yield from (f"python -m {module} takes {word}" for word in words)
    for module in _SCRIPTS:
        found = importlib.util.find_spec(module)
        if found and (module.endswith("__main__") or "__main__" in Path(found.origin).read_text("utf-8")):
            yield f"python -m {module.removesuffix('.__main__')} exists"


def outputs():
    """The columns that are declared, and the fields that jobs write."""
    for job, columns in COLUMNS.items():
        yield from (
            f"{job} declares {path}: {kind}" for path, kind in _walk(columns) if isinstance(kind, str)
        )
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("in.jsonl").write_bytes((_SAMPLE / "new.jsonl").read_bytes() + b'{"text": "..."}\n{broken\n')
        catalogue = ["--catalogue", str(_SAMPLE / "catalogue.txt")]
        read = ["in.jsonl", "--max-reject-share=0.5"]
        for job, *arguments in (
            ("count", *read, *catalogue, "--model=count"),
            ("ingest", *read, "--output=ingest", "--output-format=jsonl"),
            ("tag", *read, "--output=tag", "--model=count", "--with-text"),
            ("headline", *read, "--output=headline", "--model=count", "--candidates=2"),
            ("index", "tag", *catalogue, "--output=index"),
        ):
            assert main([job, *arguments, "--workers=1", "--quiet"]) == 0
            yield from _fields(f"{job} run.json", json.loads(Path(job, "run.json").read_bytes()))
            for kind in ("part", "rejects"):
                for path in Path(job).glob(f"{kind}-*.jsonl"):
                    for line in path.read_bytes().splitlines():
                        yield from _fields(f"{job} {kind}", json.loads(line))


def _walk(value, path=""):
    """Each value within a JSON value, with its path."""
    if path:
        yield path, value
    if isinstance(value, dict) and path not in _OPEN_OBJECTS:
        for key, each in value.items():
            yield from _walk(each, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for each in value:
            yield from _walk(each, f"{path}[]")


def _fields(file, value):
    """A field that is null promises to be there, and may gain a value."""
    for path, each in _walk(value):
        yield f"{file} has {path}"
        if each is not None:
            yield f"{file} has {path}: {'number' if type(each) in (int, float) else type(each).__name__}"


def promises():
    return {*python_names(), *commands(), *entry_points(), *outputs()}


if __name__ == "__main__":
    made = promises()
    implied = {line.partition(": ")[0] for line in made if ": " in line}
    print(*sorted(made - implied), sep="\n")
