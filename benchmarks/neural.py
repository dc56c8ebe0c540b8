"""Prints the figures of docs/neural.md: `python -m benchmarks.neural DATA [SECTION]...`."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson

from benchmarks import open_sets, sections
from titlecore.model.loaded import Scorers
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.options import TagOptions

_SETS = (
    *(f"genres/{name}" for name in ("questions", "requests", "bare", "mixed")),
    *(f"labelled/{name}" for name in ("newswire", "summaries", "cluener", "forum")),
)
_TIMED = {
    "News articles": ("zh/text/hk-news-sample.jsonl.gz", 200_000),
    "News summaries": ("zh/text/tw-web-summaries.jsonl.gz", 150_000),
    "Questions": ("zh/genres/questions-dev.jsonl", 15_000),
}


def accuracy(data: Path) -> None:
    scorers = Scorers()
    for name in _SETS:
        gold = list(open_sets.read(data / f"zh/{name}-dev.jsonl", "labelled"))
        fast, neural = (
            evaluate(scorers.tagger(TagOptions(method=each)), gold) for each in ("learned", "neural")
        )
        figures = [fast["f1"], neural["f1"], *neural["f1_interval"], neural["precision"], neural["recall"]]
        line = "{:.3f} | {:.3f} ({:.2f}–{:.2f}) | {:.2f} | {:.2f}".format(*figures)
        kinds = " | ".join(f"{each['kind_accuracy']:.3f}" for each in (fast, neural))
        print(f"| {name.partition('/')[2]} | {line} | {kinds} |", flush=True)


def speed(data: Path) -> None:
    """Characters a second of CPU time on one thread, once the weights are loaded."""
    import torch

    torch.set_num_threads(1)
    scorers = Scorers()
    for name, (path, characters) in _TIMED.items():
        documents = list(open_sets.read(data / path, "text"))
        sizes = itertools.accumulate(len(each.text) for each in documents)
        documents = [each for each, size in zip(documents, sizes, strict=True) if size <= characters]
        rates = []
        for method in ("learned", "neural"):
            tagger, seconds = scorers.tagger(TagOptions(method=method)), []
            tagger.tag(scorers.batch(documents[:20]))
            for _ in range(3):
                began = time.process_time()
                tagger.tag(scorers.batch(documents))
                seconds.append(time.process_time() - began)
            rates.append(sum(len(each.text) for each in documents) / statistics.median(seconds))
        print(f"| {name} | {rates[0]:,.0f} | {rates[1]:,.0f} |", flush=True)


def job(data: Path) -> None:
    """The command, from start to finish, on news articles."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pipelines", "tag", data / _TIMED["News articles"][0], "--limit=300"]
        began = time.time()
        process = subprocess.Popen([*map(str, command), "--method=neural", "--workers=1", "-q", "-o", folder])
        peak, seconds = os.wait4(process.pid, 0)[2].ru_maxrss / 1024, time.time() - began
        characters = orjson.loads(Path(folder, "run.json").read_bytes())["counters"]["characters"]
    print(f"{characters:,} characters in {seconds:.0f} s; the largest process had {peak:,.0f} MB")


if __name__ == "__main__":
    sections.run(__doc__, [job, accuracy, speed])
