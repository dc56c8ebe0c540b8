"""Kills each job at many points, and checks that the rerun equals an undisturbed run.

    python -m benchmarks.kills [--points N] [--seed N] [JOB...]

A point lies in a job's first night or in its second, when files have arrived, grown, changed, moved, been
compressed and vanished. Up to half of the points are just before a change to a file, with one worker. The
rest are at a random time, with two. A run that ended before its kill is no point.
"""

import argparse
import gzip
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from benchmarks import corpus
from benchmarks.killer import KILLED, Killer, killer
from titlecore.demo import SAMPLE
from titlecore.errors import TitlecoreError
from titlecore.model import inspection
from titlecore.model.store import Store
from titlecore.results.job_output import JobOutput
from titlecore.results.parts import read_part
from titlecore.storage import LOCAL
from titlecore.tables import render, table

_SPLITS = "--split-bytes=12000"
JOBS: dict[str, list[object]] = {
    "count": ["count", "in", "--model", "out", "--keep-versions=1", _SPLITS],
    "tag": ["tag", "in", "--model", "model", "-o", "out", _SPLITS],
    "headline": ["headline", "in", "--model", "model", "-o", "out", "--output-format=parquet", _SPLITS],
    "ingest --dedup": ["ingest", "in", "--dedup", "-o", "out", _SPLITS],
    "index": ["index", "tags", "--catalogue", SAMPLE / "catalogue.txt", "-o", "out"],
}


def _nights(folder: Path) -> Iterator[None]:
    """Lays out the inputs of each night in turn. Files overlap in their texts, and have a few bad records."""
    documents = corpus.read_documents([str(SAMPLE / name) for name in ("summaries.jsonl", "news.jsonl")])

    def lines(count: int, seed: int) -> bytes:
        rows = [orjson.dumps(row) + b"\n" for row in corpus.summaries(documents, count, seed)]
        return b"".join(rows) + b'{"text": "cut\n' * (count // 50)

    inputs = folder / "in"
    inputs.mkdir()
    for seed, name in enumerate(["changed", "gone", "log", "packed"]):
        (inputs / f"{name}.jsonl").write_bytes(lines(100, seed))
    for seed in range(10, 76):
        (inputs / f"small-{seed}.jsonl").write_bytes(lines(1, seed))
    yield
    (inputs / "changed.jsonl").write_bytes(lines(100, 100))
    (inputs / "small-20.jsonl").write_bytes(lines(2, 101))
    (inputs / "gone.jsonl").unlink()
    log = (inputs / "log.jsonl").rename(inputs / "dated.jsonl")
    log.write_bytes(log.read_bytes() + lines(60, 102))
    (inputs / "log.jsonl").write_bytes(lines(100, 103))
    packed = (inputs / "packed.jsonl").rename(inputs / "packed.jsonl.gz")
    packed.write_bytes(gzip.compress(packed.read_bytes() + lines(20, 104)))
    yield


def outcome(job: str, folder: Path) -> Any:
    """All that a user can see of the result, but for the names and the sizes of its files."""
    if job == "count":
        store = Store(folder)
        inspection.verify(store, version := store.version())
        state = store.state(version)
        tables = {part: name for part, name in version.parts.items() if part not in ("sources", "state")}
        return (
            state.fingerprints,
            tables,
            [(each.path, each.documents, each.rejected) for each in state.sources],
        )
    run = JobOutput.open(str(folder), LOCAL, job.split()[0]).run
    files = {
        kind: Counter(
            orjson.dumps(row) for path in folder.glob(f"{kind}-*") for row in read_part(str(path), LOCAL)
        )
        for kind in ("part", "rejects")
    }
    strays = [path.name for pattern in ("set-aside-*", ".unfinished-*") for path in folder.glob(pattern)]
    return files, run["counters"], run["files"], run["status"], strays


def _restore(folder: Path) -> None:
    shutil.rmtree(folder / "out", ignore_errors=True)
    if (folder / "saved").exists():
        shutil.copytree(folder / "saved", folder / "out")


def _kill_in_one_night(
    job: str, points: int, folder: Path, server: Killer, chance: random.Random
) -> Counter[str]:
    words, found = [*JOBS[job], "-q"], Counter[str]()
    before = outcome(job, folder / "saved") if (folder / "saved").exists() else None
    undisturbed = []
    for workers in (1, 1, 2):  # The first may have to compile.
        _restore(folder)
        undisturbed.append(run := server.run([*words, f"--workers={workers}"], folder))
        if run.status:
            raise TitlecoreError(run.said)
    expected, changes = outcome(job, folder / "out"), len(undisturbed[1].changes)
    chosen = chance.sample(range(1, changes + 1), min(points // 2, changes))
    while found["points"] < points:
        _restore(folder)
        change = chosen.pop() if chosen else 0
        seconds = None if change else chance.uniform(0, undisturbed[2].seconds)
        flags = [*words, f"--workers={1 if change else 2}"]
        if server.run(flags, folder, change=change, seconds=seconds).status != KILLED:
            continue
        found.update(["points", "at a change" if change else "at a time"])
        try:
            # What the last night published, or else this night's result, must be whole even now.
            is_whole = before is None or _published(job, folder / "out") in map(_core, (before, expected))
            rerun = server.run(flags, folder)
            problem = rerun.said if rerun.status else "the earlier results were lost" if not is_whole else ""
            problem = problem or ("" if outcome(job, folder / "out") == expected else "the result differs")
        except TitlecoreError as error:
            problem = str(error)
        found["equal"] += not problem
        if problem:
            print(f"{job}, killed at change {change} or after {seconds} s: {problem}", file=sys.stderr)
    shutil.rmtree(folder / "saved", ignore_errors=True)
    shutil.copytree(folder / "out", folder / "saved")
    return found


def _core(result: Any) -> Any:
    return result[0].get("part", result[0])


def _published(job: str, folder: Path) -> Any:
    if job == "count":
        return _core(outcome(job, folder))
    return Counter(map(orjson.dumps, JobOutput.open(str(folder), LOCAL, job.split()[0]).rows()))


def kill(job: str, points: int, server: Killer, seed: int = 1) -> Counter[str]:
    """Counts the `points` that were tried, of each kind, and those whose rerun was `equal`."""
    chance, found = random.Random(f"{job} {seed}"), Counter[str]()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if job in ("tag", "headline", "index"):
            server.run(
                ["train", SAMPLE / "summaries.jsonl", SAMPLE / "news.jsonl", "--model", "model"], folder
            )
        for share, _ in zip((points // 3, points - points // 3), _nights(folder), strict=True):
            if job == "index":
                server.run(["tag", "in", "--model", "model", "-o", "tags", _SPLITS], folder)
            found.update(_kill_in_one_night(job, share, folder, server, chance))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"of: {', '.join(JOBS)} (default: all)")
    parser.add_argument("--points", type=int, default=200, help="for each job (default: 200)")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with killer() as server:
        found = {job: kill(job, options.points, server, options.seed) for job in options.jobs or JOBS}
    found["all"] = sum(found.values(), Counter())
    columns = ["points", "at a change", "at a time", "equal"]
    rows = [(job, *(counted[name] for name in columns)) for job, counted in found.items()]
    print(render(table("kills", "Kills", ["job", *columns], rows)))
    return int(found["all"]["equal"] < found["all"]["points"])


if __name__ == "__main__":
    sys.exit(main())
