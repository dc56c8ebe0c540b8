"""The benchmark's sections on small, odd and nightly jobs. Each returns one table."""

import itertools
import shutil
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.measuring import Bench, measure, start, titlecore
from titlecore.tables import table


def as_files(bench: Bench, files: int, lines: int) -> Path:
    source = bench.input("summaries", files * lines).path
    folder = source.with_name(f"{files}-files-of-{lines}")
    if not (folder / f"{files - 1:06d}.jsonl").exists():
        folder.mkdir(exist_ok=True)
        with source.open("rb") as stream:
            for number in range(files):
                (folder / f"{number:06d}.jsonl").write_bytes(b"".join(itertools.islice(stream, lines)))
    return folder


def start_up(bench: Bench) -> dict[str, Any]:
    model, small = ("--model", bench.model("tagging")), bench.input("summaries", 100).path
    measure(titlecore("tag", "--text", "《紅樓夢》", *model))
    found = bench.medians(
        {
            "--help": titlecore("--help"),
            "tag, 100 summaries": bench.job("tag", small, *model),
            "tag --text": titlecore("tag", "--text", "他在讀《紅樓夢》。", *model),
        }
    )
    rows = [
        (name, each.seconds, target)
        for (name, each), target in zip(found.items(), (0.3, 3.0, None), strict=True)
    ]
    rows.append(("tag --watch, from a file's arrival to its part", _watched(bench, small, model), 10.0))
    return table("start-up", "Small jobs", ["command", "seconds", "target"], rows)


def compiling(bench: Bench) -> dict[str, Any]:
    """CPU seconds of a first run, with no stored machine code, and of the next."""
    rows = []
    for words in (("demo", "-o", bench.out, "--workers=1"), ("warm-up", "-q")):
        with tempfile.TemporaryDirectory() as cache:
            command = ["env", f"NUMBA_CACHE_DIR={cache}", *titlecore(*words)]
            shutil.rmtree(bench.out, ignore_errors=True)
            began = time.perf_counter()
            first = measure(command, "cpu").seconds
            rows.append((words[0], time.perf_counter() - began, first, measure(command, "cpu").seconds))
    return table(
        "compiling", "A first run", ["command", "seconds", "CPU seconds", "those of the next run"], rows
    )


def _watched(bench: Bench, small: Path, model: tuple[object, ...]) -> float:
    inbox = bench.work / "inbox"
    for folder in (inbox, bench.out):
        shutil.rmtree(folder, ignore_errors=True)
    inbox.mkdir()
    waits = []
    with start(bench.job("tag", inbox, *model, "--watch")) as process:
        try:
            for number in range(bench.runs + 1):
                first = f'{{"id": "first-{number}", "text": "書"}}\n'  # A mere copy would not be read.
                (inbox / f"{number}.jsonl").write_bytes(first.encode() + small.read_bytes())
                began = time.perf_counter()
                while len(list(bench.out.glob("part-*"))) <= number:
                    if process.poll() is not None:
                        raise SystemExit("tag --watch has ended")
                    time.sleep(0.05)
                waits.append(time.perf_counter() - began)
        finally:
            process.terminate()
    return statistics.median(waits[1:])  # The first also waits for the command to start.


def odd_inputs(bench: Bench) -> dict[str, Any]:
    """At a million summaries: a document of 10 MB, as many opening quotes, and 100,000 files."""
    model, long = ("--model", bench.model("tagging")), bench.summaries // 44
    inputs = {
        "one document": [bench.input("document", size + 1).path for size in (long // 10, long)],
        "opening quotes": [bench.input("quotes", size + 1).path for size in (long // 10, long)],
        "tiny files": [as_files(bench, bench.summaries // part + 1, 1) for part in (100, 10)],
    }
    jobs, rows = {"count": (), "tag": model, "headline": model}, []
    for (name, paths), (job, more) in itertools.product(inputs.items(), jobs.items()):
        tenth, whole = bench.medians(
            {f"{job} {path.name}": bench.job(job, path, *more) for path in paths}
        ).values()
        rows.append(
            (name, job, tenth.seconds, whole.seconds, whole.seconds / tenth.seconds, round(whole.peak))
        )
    columns = ["input", "job", "a tenth, seconds", "whole", "ratio", "peak MB"]
    return table("linear", "Odd inputs (linear time is a ratio of at most 10)", columns, rows)


def update(bench: Bench) -> dict[str, Any]:
    """Start-up is taken as the time to count one summary into a new model."""
    days = min(1000, bench.summaries // 10)
    corpora = {
        "one file": bench.input("summaries", bench.summaries).path,
        f"{days:,} files": as_files(bench, days, bench.summaries // days),
    }
    added, base = bench.input("summaries", bench.summaries // 100 + 1, seed=2).path, bench.work / "counted"
    start_up = bench.medians({"one summary": bench.job("count", bench.input("summaries", 1).path)})[
        "one summary"
    ].seconds
    rows = []
    for name, path in corpora.items():
        full = bench.medians({name: bench.job("count", path)})[name].seconds
        shutil.rmtree(base, ignore_errors=True)
        bench.out.rename(base)
        commands = {
            "1% more": bench.job("count", path, added),
            "nothing new": bench.job("count", path),
            "load": titlecore("tag", "--text", "《紅樓夢》", "--model", bench.out),
        }
        found = bench.medians(commands, lambda: shutil.copytree(base, bench.out))
        more, nothing, load = (each.seconds for each in found.values())
        rows.append((name, full, more, (more - start_up) / (full - start_up), nothing, load))
    columns = ["corpus", "full count", "1% more", "share, less start-up", "nothing new", "tag --text"]
    return table(
        "update", f"Re-counting, in seconds; start-up is {start_up:.1f} (target share: 0.1)", columns, rows
    )
