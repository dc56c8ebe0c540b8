"""The shape of the import graph. Imports inside functions, and those only for type checking, count too."""

import ast
import graphlib
import subprocess
import sys

import pytest

from tests.corpora import ROOT

FORBIDDEN = {
    "titlecore": {"apache_beam", "transforms", "pipelines", "benchmarks", "tests"},
    "transforms": {"pipelines", "benchmarks", "tests"},
    "pipelines": {"benchmarks", "tests"},
}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in FORBIDDEN
    for path in (ROOT / package).rglob("*.py")
}


def imported(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "relative imports are not followed"
            members = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (member if member in MODULES else node.module for member in members)


@pytest.fixture(scope="module")
def graph():
    return {module: set(imported(path.read_bytes())) for module, path in MODULES.items()}


def test_every_kind_of_import_is_seen():
    source = "import a.b\nif TYPE_CHECKING:\n from c import d\ndef f():\n from titlecore import errors, load"
    assert set(imported(source)) == {"a.b", "c", "titlecore.errors", "titlecore"}


def test_no_modules_import_each_other(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])))


def test_imports_run_one_way(graph):
    backwards = [
        (module, name)
        for module, names in graph.items()
        for name in names
        if name.partition(".")[0] in FORBIDDEN[module.partition(".")[0]]
    ]
    assert backwards == []


@pytest.mark.parametrize("command", [[], ["tag"], ["headline"]])
def test_help_loads_no_heavy_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "pipelines", *command, "--help"]
    log = subprocess.run(arguments, cwd=ROOT, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pipelines.cli" in loaded
    assert loaded & {"numpy", "numba", "apache_beam", "rich"} == set()
