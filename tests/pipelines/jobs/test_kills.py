"""Real processes, killed for real."""

import functools
import os
import random
import resource
import shutil
import signal
import subprocess
import time

import psutil
import pytest

import titlecore
from benchmarks import kills
from benchmarks.killer import KILLED, killer
from tests.corpora import COMMAND, counts, read_lines, records, results, run_json, stamps, tables, write_lines
from titlecore.model.store import Store

pytestmark = pytest.mark.slow


def killed_runs(arguments, reset, landmark, count, constants=None):
    """Yields after each of `count` kills: at seeded moments, and round the change to `landmark`."""
    with killer() as server:
        server.constants = constants or {}

        def run(moment):
            reset()
            return server.run([*arguments, "--workers=1", "-q"], change=moment)

        status, _, changes, _ = run(0)
        assert status == 0
        last = max(i for i, path in enumerate(changes, 1) if landmark in path)
        moments = {moment for moment in range(last - 1, last + 3) if moment <= len(changes)}
        others = [moment for moment in range(1, len(changes) + 1) if moment not in moments]
        for moment in sorted([*moments, *random.Random(1).sample(others, count - len(moments))]):
            assert run(moment).status == KILLED
            yield moment


def restore(saved, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(saved, folder)


@pytest.fixture
def archive(tmp_path):
    for seed in (1, 2):
        write_lines(tmp_path / f"in/{seed}.jsonl", records(40, seed))
    return tmp_path / "in"


def change(archive):
    write_lines(archive / "2.jsonl", records(40, 12))
    write_lines(archive / "3.jsonl", records(40, 3))


def test_count_killed_at_any_moment(cli, archive, tmp_path, either_way):
    model = tmp_path / "model"
    arguments = ["count", archive, "--model", model, "--split-bytes", 8000, "--keep-versions", 1]
    cli(*arguments)
    before = counts(model)
    shutil.copytree(model, tmp_path / "saved")
    change(archive)
    cli(*arguments)
    expected, seen, carried_on = (counts(model), tables(model)), [], False
    for _ in killed_runs(
        arguments, lambda: restore(tmp_path / "saved", model), "versions/000002", 20, either_way
    ):
        assert titlecore.load(model).tag("《紅樓夢》")
        seen.append(counts(model))
        carried_on |= "Carrying on" in cli(*arguments).err
        assert (counts(model), tables(model)) == expected
        cli("inspect", model)
    assert before in seen and expected[0] in seen and all(each in (before, expected[0]) for each in seen)
    assert carried_on


def test_tag_killed_at_any_moment(cli, sample_model, archive, tmp_path, either_way):
    out = tmp_path / "out"
    arguments = ["tag", archive, "--model", sample_model, "-o", out, "--split-bytes", 8000]
    cli(*arguments)
    shutil.copytree(out, tmp_path / "saved")
    change(archive)
    cli(*arguments)
    expected = results(out), run_json(out)["counters"]
    for _ in killed_runs(arguments, lambda: restore(tmp_path / "saved", out), "run.json", 20, either_way):
        cli(*arguments)
        assert (results(out), run_json(out)["counters"]) == expected
        assert not list(out.glob(".unfinished*"))


def test_a_refresh_killed_at_any_moment(cli, two_versions, tmp_path, either_way, set_waves):
    constants = either_way and set_waves(30)
    for i in range(70):  # They share a part, which must give up all but the one that is gone.
        write_lines(tmp_path / f"in/{i}.jsonl", [{"id": i, "text": f"第{i}篇談霧港燈塔。"}])
    out = tmp_path / "out"
    arguments = ["tag", tmp_path / "in", "--model", two_versions, "--method=rules", "-o", out]
    cli(*arguments, "--model-version=1", "--split-bytes=150000")
    shutil.copytree(out, tmp_path / "saved")
    (tmp_path / "in/3.jsonl").unlink()
    before = cli("export", "csv", out).out
    cli(*arguments, "--refresh")
    expected, after = (results(out), run_json(out)["counters"]), cli("export", "csv", out).out
    assert sum(bool(row["titles"]) for row in expected[0].values()) == 69
    reset = functools.partial(restore, tmp_path / "saved", out)
    for moment in killed_runs([*arguments, "--refresh"], reset, "run.json", 30, constants):
        assert cli("export", "csv", out).out in (before, after)
        if moment % 2:
            cli(*arguments)
            assert results(out).keys() == expected[0].keys()
        cli(*arguments, "--refresh")
        assert (results(out), run_json(out)["counters"]) == expected


@pytest.mark.parametrize("job", ["headline", "ingest --dedup", "index"])
def test_the_other_jobs_killed_at_a_few_points(job):
    with killer() as server:
        found = kills.kill(job, 6, server)
    assert found["equal"] == found["points"] == 6


def test_a_killed_run_gets_its_line_in_the_history(cli, archive, tmp_path):
    arguments = ["ingest", archive, "-o", tmp_path / "out"]
    for _ in killed_runs(arguments, lambda: shutil.rmtree(tmp_path / "out", ignore_errors=True), "split-", 4):
        cli(*arguments)
        assert [each["status"] for each in read_lines(tmp_path / "out/history.jsonl")] == ["killed", "done"]


def test_a_killed_worker_fails_the_job_and_the_rerun_finishes_it(cli, sample_model, tmp_path):
    corpus, out = write_lines(tmp_path / "a.jsonl", records(20_000, 1)), tmp_path / "out"
    arguments = ["tag", corpus, "--model", sample_model, "-o", out, "--split-bytes", 30_000]
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments), "--workers=2"], stderr=subprocess.PIPE, text=True
    ) as job:
        while not list(out.glob(".titlecore/split-*")):
            assert job.poll() is None
            time.sleep(0.02)
        kept = {f"part-{path.stem.removeprefix('split-')}.jsonl" for path in out.glob(".titlecore/split-*")}
        os.kill(psutil.Process(job.pid).children()[-1].pid, signal.SIGKILL)
        said = job.communicate(timeout=120)[1]
    assert job.returncode == 1 and "worker" in said and "Traceback" not in said
    assert not (out / "run.json").exists()
    cli(*arguments)
    assert len(results(out)) == 20_000 and kept <= stamps(out).keys()


def test_a_failed_write_is_named_and_leaves_the_model_whole(cli, archive, tmp_path):
    """A limit on file size fails a write in mid-file, as a full disk does, and needs no privileges."""

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = ["count", str(archive), "--model", str(tmp_path / "model")]
    cli(*arguments)
    change(archive)
    failed = subprocess.run([*COMMAND, *arguments], preexec_fn=limit, capture_output=True, text=True)
    assert failed.returncode == 1 and "Traceback" not in failed.stderr
    assert "File too large" in failed.stderr and str(tmp_path / "model") in failed.stderr
    assert Store(tmp_path / "model").numbers() == [1]
    cli(*arguments)
    cli("count", archive, "--model", tmp_path / "fresh")
    assert counts(tmp_path / "model", second_pass=False) == counts(tmp_path / "fresh", second_pass=False)
