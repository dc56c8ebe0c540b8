"""The benchmark's sections on throughput and memory. Each returns one table."""

import contextlib
import functools
import gzip
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measuring import Bench, Command, Input, Measure, measure, start, titlecore
from titlecore.storage import LOCAL
from titlecore.tables import table

_LIMIT = "parse only"


def _peer(bench: Bench, name: str, given: Input) -> Command:
    return [sys.executable, "-m", "benchmarks.peers", name, given.path, bench.work / "peer-output"]


def _beside_peers(
    bench: Bench, title: str, full: Input, tenth: Input, jobs: Mapping[str, Command], peers: Sequence[str]
) -> dict[str, Any]:
    """A peer reads a tenth.

    Its time for the whole is its start-up once, plus the rest of its time scaled up.
    """
    nothing = bench.input("summaries", 1)
    commands = {_LIMIT: _peer(bench, "parse", full), **jobs}
    for name in peers:
        commands |= {name: _peer(bench, name, tenth), f"{name} start-up": _peer(bench, name, nothing)}
    found = bench.medians(commands)
    for name in peers:
        start_up = found.pop(f"{name} start-up").seconds
        scaled = start_up + max(found[name].seconds - start_up, 0) * full.characters / tenth.characters
        found[name] = Measure(scaled, found[name].peak)
    rows = [
        (name, seconds, seconds / found[_LIMIT].seconds, full.characters / seconds / 1e6, round(peak))
        for name, (seconds, peak) in found.items()
    ]
    columns = ["program", "seconds", "times the parsing", "M characters/s", "peak MB"]
    return table("speed", f"{title}, {full.characters:,} characters, one worker", columns, rows)


def _count(bench: Bench, path: Path, workers: int = 1) -> Command:
    return bench.job("count", path, *(f"--catalogue={each}" for each in bench.catalogues), workers=workers)


def _chinese(bench: Bench, title: str, full: Input, tenth: Input) -> dict[str, Any]:
    tag = ("--model", bench.model("tagging"), "--method")
    jobs = {
        "count": _count(bench, full.path),
        "tag bayes": bench.job("tag", full.path, *tag, "bayes"),
        "tag learned": bench.job("tag", full.path, *tag, "learned"),
    }
    return _beside_peers(bench, title, full, tenth, jobs, ["word-count", "rjieba", "jieba"])


def summaries(bench: Bench) -> dict[str, Any]:
    full, tenth = bench.input("summaries", bench.summaries), bench.input("summaries", bench.summaries // 10)
    return _chinese(bench, f"{bench.summaries:,} summaries", full, tenth)


def articles(bench: Bench) -> dict[str, Any]:
    full = bench.input("articles", bench.summaries // 100)
    return _chinese(
        bench,
        "Full-length articles",
        full,
        bench.input("articles", bench.summaries // 1000 + 1),
    )


def works(bench: Bench) -> dict[str, Any]:
    model, rows = ("--model", bench.model("tagging")), []
    links = [f"--catalogue={each}" for each in bench.catalogues]
    for kind, count in (("summaries", bench.summaries), ("articles", bench.summaries // 100)):
        for method in ("learned", "bayes"):
            job = bench.job("tag", bench.input(kind, count).path, *model, "--method", method)
            plain = [sys.executable, "-m", "benchmarks.spans_only", *job[len(titlecore()) :]]
            measure([*job, *links, "--limit=1", "--overwrite"])  # It prepares the catalogues.
            alone, *others = bench.medians({"spans": plain, "kinds": job, "links": [*job, *links]}).values()
            rows.append((kind, method, alone.seconds, *(each.seconds / alone.seconds for each in others)))
    columns = ["input", "method", "seconds for the spans", "times that, by default", "with catalogues"]
    return table("works", "The cost of kinds and links in `tag`", columns, rows)


def headlines(bench: Bench) -> dict[str, Any]:
    full, tenth = (
        bench.input("headlines", bench.summaries // 50),
        bench.input("headlines", bench.summaries // 500 + 1),
    )
    job = bench.job("headline", full.path, "--model", bench.model("headlining"), "--method", "learned")
    return _beside_peers(bench, "English news", full, tenth, {"headline learned": job}, ["yake"])


def chinese_headlines(bench: Bench) -> dict[str, Any]:
    path, model = bench.input("summaries", bench.summaries // 5).path, ("--model", bench.model("tagging"))
    found = bench.medians({job: bench.job(job, path, *model) for job in ("tag", "headline")})
    rows = [
        (job, seconds, seconds / found["tag"].seconds, round(peak)) for job, (seconds, peak) in found.items()
    ]
    columns = ["job", "seconds", "times `tag`", "peak MB"]
    return table("chinese-headlines", f"{bench.summaries // 5:,} summaries (target: 2.5)", columns, rows)


def _growth(
    bench: Bench, title: str, kind: str, sizes: tuple[int, int], jobs: Mapping[str, tuple[object, ...]]
) -> dict[str, Any]:
    found = bench.medians(
        {
            f"{job} {size}": bench.job(job, bench.input(kind, size).path, *more)
            for job, more in jobs.items()
            for size in sizes
        }
    )
    rows = []
    for job in jobs:
        small, large = (found[f"{job} {size}"] for size in sizes)
        times = (small.seconds, large.seconds, large.seconds / small.seconds)
        rows.append((job, *times, round(small.peak), round(large.peak), large.peak / small.peak))
    columns = ["job", "seconds", "then", "ratio", "peak MB", "then", "ratio"]
    return table("growth", f"{title}: {sizes[0]:,}, then {sizes[1]:,}", columns, rows)


def memory(bench: Bench) -> dict[str, Any]:
    model = ("--model", bench.model("tagging"))
    jobs = {"ingest": (), "count": (), "train": (), "tag": model, "headline": model}
    return _growth(
        bench,
        "Summaries whose vocabulary keeps growing",
        "growing",
        (bench.summaries // 10, bench.summaries),
        jobs,
    )


def large(bench: Bench) -> dict[str, Any]:
    jobs = {"count": (), "tag": ("--model", bench.model("tagging"), "--method", "bayes")}
    return _growth(bench, "Summaries", "summaries", (bench.summaries, bench.summaries * 10), jobs)


def workers(bench: Bench) -> dict[str, Any]:
    plain, model = bench.input("summaries", bench.summaries).path, ("--model", bench.model("tagging"))
    if not (packed := plain.with_suffix(".jsonl.gz")).exists():
        with (
            plain.open("rb") as source,
            LOCAL.create(str(packed)) as file,
            gzip.open(file, "wb", 6) as target,
        ):
            shutil.copyfileobj(source, target)
    jobs: dict[str, Callable[[Path, int], Command]] = {
        "count": functools.partial(_count, bench),
        "tag learned": lambda path, n: bench.job("tag", path, *model, workers=n),
        "tag bayes": lambda path, n: bench.job("tag", path, *model, "--method=bayes", workers=n),
    }
    rows = []
    for job, command in jobs.items():
        ways = {f"{job} 1": command(plain, 1), f"{job} 2": command(plain, 2), f"{job} gz": command(packed, 2)}
        one, two, unpacking = (each.seconds for each in bench.medians(ways).values())
        pages = _model_pages(bench, command(plain, 2)) if job == "tag learned" else (None, None)
        rows.append((job, one, one / two, unpacking / one, *pages))
    columns = ["job", "one worker", "two are so many times as fast", "share of it, two on one .gz"]
    columns += ["model MB mapped, all processes", "in memory"]
    return table("workers", "Two workers against one, in seconds (targets: 1.7 and 0.7)", columns, rows)


def formats(bench: Bench) -> dict[str, Any]:
    paths, model = {"jsonl": bench.input("summaries", bench.summaries).path}, bench.model("tagging")
    for name in ("avro", "parquet"):
        paths[name] = paths["jsonl"].with_suffix(f".in-{name}")
        measure(titlecore("ingest", paths["jsonl"], "-o", paths[name], "--output-format", name, "-q"))
    found = bench.medians(
        {name: bench.job("tag", path, "--model", model, "--method=bayes") for name, path in paths.items()}
    )
    rows = [(name, each.seconds, each.seconds / found["jsonl"].seconds) for name, each in found.items()]
    return table(
        "formats", "`tag --method bayes` (target: 1.2)", ["input", "seconds", "times JSON Lines"], rows
    )


def _model_pages(bench: Bench, command: Command) -> tuple[int, int]:
    """Resident and proportional sizes of the model's files. The second counts a shared page once."""
    shutil.rmtree(bench.out, ignore_errors=True)
    most = (0, 0)
    with start(command) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error, AttributeError):
                family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
                maps = [
                    found for each in family for found in each.memory_maps() if found.path.endswith(".npz")
                ]
                most = max(most, (sum(each.rss for each in maps) >> 20, sum(each.pss for each in maps) >> 20))
            time.sleep(1)
    return most
