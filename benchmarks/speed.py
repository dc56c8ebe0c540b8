"""`make bench`: our commands as whole processes, from file to finished output, beside their peers."""

import argparse
import compileall
import contextlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from benchmarks import latency, launcher, throughput
from benchmarks.measuring import ROOT, Bench
from titlecore.tables import render

SECTIONS = {
    "summaries": throughput.summaries,
    "articles": throughput.articles,
    "works": throughput.works,
    "headlines": throughput.headlines,
    "chinese-headlines": throughput.chinese_headlines,
    "formats": throughput.formats,
    "memory": throughput.memory,
    "workers": throughput.workers,
    "start-up": latency.start_up,
    "compiling": latency.compiling,
    "odd-inputs": latency.odd_inputs,
    "update": latency.update,
    "files": launcher.files,
    "launcher": launcher.share,
    "large": throughput.large,
}


def processor() -> str:
    """A virtual machine may give only the make, so the family and the model follow."""
    with contextlib.suppress(OSError, KeyError):
        facts = dict(re.findall(r"(?m)^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
        return f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
    return platform.processor() or platform.machine()


def main() -> None:
    data = Path(os.environ.get("TITLECORE_DATA") or ROOT.parent / "shared" / "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)"
    )
    parser.add_argument("--text", action="append", help="Chinese text to make the summaries from")
    parser.add_argument("--headlines", action="append", help="English articles with their titles")
    parser.add_argument(
        "--summaries", type=int, default=1_000_000, help="the size that all others follow from"
    )
    parser.add_argument("--runs", type=int, default=3, help="the figures are medians of so many runs")
    parser.add_argument("--work", type=Path, help="keep the inputs here for later runs (about 60 GB in all)")
    parser.add_argument("--clock", choices=("wall", "cpu"), default="wall", help="cpu suits a busy machine")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"unknown sections: {', '.join(unknown)}")
    if not (options.text and options.headlines) and not data.is_dir():
        parser.error(f"no corpora at {data}: set TITLECORE_DATA, or pass --text and --headlines")
    if options.summaries < 100 or options.runs < 1:
        parser.error("it takes at least 100 summaries and one run")

    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(
            text=[os.path.abspath(each) for each in options.text or [data / "zh/text"]],
            catalogues=[] if options.text else [str(data / "zh/catalogues")],
            labelled=[] if options.text else [str(data / "zh/labelled/*-train.jsonl")],
            headlines=[
                os.path.abspath(each) for each in options.headlines or [data / "headlines/en-reuters-train*"]
            ],
            work=(options.work or Path(temporary)).resolve(),
            summaries=options.summaries,
            runs=options.runs,
            clock=options.clock,
        )
        for package in ("titlecore", "transforms", "pipelines"):
            compileall.compile_dir(ROOT / package, quiet=1)  # As an install does.
        print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
        for name in options.sections or SECTIONS:
            print(name, file=sys.stderr)
            print(f"\n{render(SECTIONS[name](bench))}")
            load = f"load average: {os.getloadavg()[1]:.1f}"
            print(f"  {processor()}; runs: {bench.runs}; clock: {bench.clock}; {load}", flush=True)


if __name__ == "__main__":
    main()
