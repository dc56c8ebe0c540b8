import os
import subprocess

import pytest

from pipelines.commands import warm_up
from tests.corpora import COMMAND
from titlecore.kernels import cache, portable


@pytest.mark.slow
def test_no_job_compiles_after_a_warm_up(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "code")}
    subprocess.run([*COMMAND, "warm-up", *["--portable"] * portable.runs_here()], env=environment, check=True)
    stored = sorted(tmp_path.glob("code/*/*.nbc"))
    subprocess.run([*COMMAND, "demo", "-o", tmp_path / "demo", "--workers=1"], env=environment, check=True)
    assert len(stored) > 100 and sorted(tmp_path.glob("code/*/*.nbc")) == stored


def test_portable_code_is_refused_where_it_could_not_run(cli, monkeypatch):
    monkeypatch.setattr(portable, "runs_here", lambda: False)
    assert "needs a processor of the level x86-64-v3" in cli("warm-up", "--portable", status=2).err


def test_a_trial_job_that_fails_fails_the_command(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(
        warm_up, "python_command", lambda *_, **__: [*COMMAND, "tag", "absent.jsonl", "-o", str(tmp_path)]
    )
    assert "no such file" in cli("warm-up", "--workers=1", status=1).err


def test_code_that_cannot_be_stored_fails_the_command(monkeypatch):
    monkeypatch.setattr(warm_up, "_REHEARSALS", ())
    monkeypatch.setattr(cache, "unstored", {"loop"})
    with pytest.raises(SystemExit, match="NUMBA_CACHE_DIR"):
        warm_up.rehearse(0, 1)
