"""Stored machine code, tried by real processes on a small package."""

import json
import os
import random
import re
import subprocess
import sys

import pytest

from tests.corpora import ROOT
from titlecore.kernels import portable

# Each function of `loops` takes its value from another module in its own way.
PACKAGE = {
    "constants": """
from typing import NamedTuple
import numpy as np
IMPORTED = 1
ATTRIBUTE = 1
DISTANT = 1
DEFAULT = 1
IN_INTRINSIC = 1
TABLE = np.zeros(5000, int)
TABLE[2500] = 1
class Pair(NamedTuple):
    first: int; second: int
""",
    "steps": """
import numba
from numba.extending import intrinsic
from scratch import constants
from titlecore.kernels.jit import compiled, inlined
from titlecore.kernels.intrinsics import row_writer
@compiled
def called(): return 1
@inlined
def step(): return 1
@compiled
def relay(): return constants.DISTANT
@row_writer
def enclosed(row, a, b, c): row[0] = step_value()
@inlined
def step_value(): return 1
def _value(): return constants.IN_INTRINSIC
@intrinsic
def operation(_):
    return numba.int64(), lambda context, *rest: context.get_constant(numba.int64, _value())
""",
    "loops": """
import numpy as np
from scratch import constants, steps
from scratch.constants import DEFAULT, IMPORTED, TABLE
from scratch.steps import called, enclosed, operation, step
from titlecore.kernels.jit import compiled
@compiled
def imported(_): return IMPORTED
@compiled
def attribute(_): return constants.ATTRIBUTE
@compiled
def distant(_): return steps.relay()
@compiled
def default(_, value=DEFAULT): return value
@compiled
def table(_): return TABLE[2500]
@compiled
def call(_): return called()
@compiled
def inline(_): return step()
@compiled
def closure(_): row = np.zeros(1, np.int64); enclosed(row, 0, 0, 0); return row[0]
@compiled
def by_intrinsic(_): return operation()
@compiled
def field(pair): return pair.first
@compiled
def untouched(_): return 1
@compiled
def third(values): return values[2]
@compiled
def double(value): return value + value
""",
}
PRELUDE = """
import json
from scratch import loops
from scratch.constants import Pair
def report(results):
    stats = {name: each.stats for name, each in vars(loops).items() if hasattr(each, "stats")}
    print(json.dumps([results, [name for name in stats if stats[name].cache_misses]]))
"""
DOUBLES = "report([loops.double(each) for each in (1, 1.5, True)])"


class Scratch:
    def __init__(self, folder):
        self.folder = folder / "scratch"
        self.folder.mkdir()
        for name, source in {"__init__": "", **PACKAGE}.items():
            (self.folder / f"{name}.py").write_text(source)

    def edit(self, module, old, new):
        path = self.folder / f"{module}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def start(self, code, **variables):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        # Python's own cache would miss an edit that keeps a file's size and falls within one second.
        environment |= {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1", **variables}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", PRELUDE + code]
        return subprocess.Popen(command, cwd=self.folder.parent, env=environment, text=True, **pipes)

    def finish(self, process):
        """The results, and the functions that had to be compiled."""
        printed, self.errors = process.communicate("\n")
        assert process.returncode == 0, self.errors
        return json.loads(printed)

    def run(self, code, **variables):
        return self.finish(self.start(code, **variables))

    def files(self):
        return sorted((self.folder / "__pycache__").glob("loops.*"))


@pytest.fixture
def scratch(tmp_path):
    return Scratch(tmp_path)


def test_an_edit_recompiles_what_it_affects_and_nothing_else(scratch):
    affected = [
        "imported",
        "attribute",
        "distant",
        "default",
        "table",
        "call",
        "inline",
        "closure",
        "by_intrinsic",
    ]
    code = f"report([getattr(loops, name)(0) for name in {affected}]"
    code += " + [loops.field(Pair(first=1, second=2)), loops.untouched(0)])"
    assert scratch.run(code)[0] == [1] * 11

    scratch.edit("loops", "from scratch import", "# A comment moves every line.\nfrom scratch import")
    scratch.edit("constants", "class Pair", "UNUSED = 0\nclass Pair")
    assert scratch.run(code) == [[1] * 11, []]

    scratch.edit("constants", " 1\n", " 7\n")
    scratch.edit("constants", "first: int; second: int", "second: int; first: int")
    scratch.edit("steps", "return 1", "return 7")
    results, compiled = scratch.run(code)
    assert results == [7] * 9 + [1, 1]
    assert set(compiled) - {"called"} == {*affected, "field"}


def test_a_process_that_outlives_an_edit_does_not_store_old_code_as_new(scratch):
    old = scratch.start("print(flush=True); input(); report(loops.imported(0))")
    old.stdout.readline()
    scratch.edit("constants", "IMPORTED = 1", "IMPORTED = 7")
    assert scratch.finish(old)[0] == 1
    assert scratch.run("report(loops.imported(0))")[0] == 7


def test_a_damaged_file_is_a_miss_and_is_mended(scratch):
    damages = [
        lambda content: b"",
        lambda content: content[:20],
        lambda content: content[:-1],
        lambda content: bytes(len(content)),
        lambda content: content[:1000] + bytes(512) + content[1512:],
        lambda content: random.Random(0).randbytes(len(content)),
        lambda content: sound[0],  # The code for another signature.
    ]
    kinds = ("int8", "int16", "int32", "int64", "uint8", "float32", "float64")
    code = f"import numpy; report([[float(loops.double(numpy.dtype(kind).type(3))) for kind in {kinds}], "
    code += "len(loops.double.stats.cache_misses)])"
    scratch.run(code)
    sound = [path.read_bytes() for path in scratch.files()]
    for path, content, damage in zip(scratch.files(), sound, damages, strict=True):
        path.write_bytes(damage(content))
    assert scratch.run(code)[0] == [[6] * 7, 7]
    assert scratch.run(code)[0] == [[6] * 7, 0]


def test_code_with_bounds_checks_is_stored_beside_code_without(scratch):
    code = """
import numpy
try: report(loops.third(numpy.arange(9)[:2]))
except IndexError: report("refused")
"""
    for compiled in (["third"], []):
        assert scratch.run(code) == [2, compiled]
        assert scratch.run(code, NUMBA_BOUNDSCHECK="1") == ["refused", compiled]


def test_a_write_that_fails_costs_nothing_but_time(scratch):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    assert scratch.run(full_disk + DOUBLES) == [[2, 3, 2], ["double"]]
    assert scratch.files() == []


def test_processes_that_save_at_once_keep_each_others_code(scratch):
    processes = [
        scratch.start(f"loops.untouched(0); print(flush=True); input(); report(loops.double({value}))")
        for value in (1, 1.5, True)
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    assert [scratch.finish(process)[0] for process in processes] == [2, 3, 2]
    assert scratch.run(DOUBLES) == [[2, 3, 2], []]


def test_outdated_files_are_removed(scratch):
    scratch.run("loops.untouched(0); loops.imported(0);" + DOUBLES)
    other_python = "loops.double-12.py27.nbi"
    for name in (other_python, "loops.double-12.py{}{}.nbi", "loops.double-12.py{}{}.1.nbc"):
        (scratch.folder / "__pycache__" / name.format(*sys.version_info)).touch()
    scratch.edit("loops", "value + value", "2 * value")
    scratch.edit("loops", "def imported", "def renamed")
    scratch.run("report(loops.double(1))")
    kept = [path.name for path in scratch.files()]
    kept.remove(other_python)
    assert [name.partition("-")[0] for name in kept] == ["loops.double", "loops.untouched"]


def test_only_a_run_that_compiles_says_so(scratch):
    code = "from pipelines.console import notice_compiling; notice_compiling();" + DOUBLES
    for notices in (1, 0):
        scratch.run(code)
        assert scratch.errors.count("Compiling") == notices


def test_a_forked_worker_that_compiles_says_so_where_its_launcher_would(scratch):
    scratch.run("""
import os
from pipelines.console import notice_compiling
notice_compiling()
if not os.fork():
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    loops.double(1)
    os._exit(0)
report(os.wait()[1])
""")
    assert scratch.errors.count("Compiling") == 1


def test_the_products_stamps_are_the_same_in_every_process():
    """One that differs would compile its function on every run."""
    code = """
import importlib, pkgutil, titlecore
from titlecore.kernels.stamp import Dispatcher, stamp
for module in pkgutil.walk_packages(titlecore.__path__, "titlecore."):
    source = open(importlib.util.find_spec(module.name).origin, "rb").read()
    if any(decorator in source for decorator in (b"@compiled", b"@hot", b"@inlined", b"@row_writer")):
        for name, value in vars(importlib.import_module(module.name)).items():
            if isinstance(value, Dispatcher):
                print(module.name, name, type(value._cache).__name__, stamp(value))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}, text=True
        ).splitlines()
        for seed in "12"
    )
    assert first == second
    assert {line.split()[2] for line in first} == {"CodeCache"}


def test_the_product_registers_no_code_that_a_stamp_cannot_reach():
    registers = re.compile(r"from numba\S* import .*(overload|lower_)|extending\.(overload|lower_)\w*\(")
    assert [
        path for path in (ROOT / "titlecore").rglob("*.py") if registers.search(path.read_text("utf-8"))
    ] == []


@pytest.mark.skipif(not portable.runs_here(), reason="this processor cannot run the portable code")
def test_portable_code_serves_a_processor_of_any_model_that_can_run_it(scratch):
    assert scratch.run(DOUBLES, **portable.SETTINGS) == [[2, 3.0, 2], ["double"]]
    assert scratch.run(DOUBLES) == [[2, 3.0, 2], []]
    older = "from titlecore.kernels import portable; portable.runs_here = lambda: False\n"
    assert scratch.run(older + DOUBLES)[1] == ["double"]


def test_a_programs_own_numba_code_works_beside_ours(scratch):
    """It reuses Numba's code for `np.zeros`, of which compiling ours made no machine code."""
    own = "import numba, numpy as np; own = numba.njit(lambda: np.zeros(1, np.int64)[0] + loops.call(0))\n"
    assert scratch.run(own + "report([int(loops.closure(0)), own()])")[0] == [1, 1]
