"""`speed`: one job on each runner. `clusters`: checks that work spreads, and outlasts a killed node."""

import argparse
import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil

from benchmarks.clusters import LOOPBACK, NODES, Cluster, listening
from benchmarks.measuring import ROOT, Bench, Command, measure, start, titlecore

ENGINES = ("flink", "spark")
_SPLITS = 8


def _follow(command: Command, look: Callable[[psutil.Process], object], interval: float) -> float:
    """Calls `look` while the command runs. Returns its seconds."""
    began = time.perf_counter()
    with start(command) as process:
        try:
            launcher = psutil.Process(process.pid)
            while process.poll() is None:
                look(launcher)
                time.sleep(interval)
        finally:
            process.send_signal(signal.SIGINT)
    _require(process.returncode == 0, f"status {process.returncode} from {' '.join(map(str, command))}")
    return time.perf_counter() - began


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise SystemExit(f"FAILED: {otherwise}")


def _cost(bench: Bench, command: Command) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak MB of all the command's processes. Shared pages count once."""
    peak, cpu = 0, {}

    def look(launcher: psutil.Process) -> None:
        nonlocal peak
        total = 0
        for each in (launcher, *launcher.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                cpu[each.pid] = sum(each.cpu_times()[:2])
                total += each.memory_full_info().pss
        peak = max(peak, total)

    shutil.rmtree(bench.out, ignore_errors=True)
    return _follow(command, look, 0.25), sum(cpu.values()), peak / 1e6


def speed(bench: Bench, engines: Sequence[str], model: Path) -> None:
    large, small = bench.input("summaries", bench.summaries).path, bench.input("summaries", 10).path
    print("| Runner | Job | Summaries | Seconds | CPU seconds | Peak MB | Load |")
    for runner in ("direct", *engines):
        for job, path, count in (("tag", small, 10), ("tag", large, bench.summaries)):
            command = bench.job(job, path, "--model", model, "--runner", runner, workers=NODES)
            seconds, cpu, peak = _cost(bench, command)
            figures = f"{seconds:.1f} | {cpu:.1f} | {peak:,.0f} | {os.getloadavg()[0]:.1f}"
            print(f"| {runner} | {job} | {count:,} | {figures} |", flush=True)


def _result(job: str, folder: Path) -> Any:
    counters = json.loads((folder / "run.json").read_text())["counters"]
    if job == "count":
        inspect = list(map(str, titlecore("inspect", folder, "--json")))
        return counters, json.loads(subprocess.check_output(inspect, cwd=ROOT))["fingerprints"]
    return counters, sorted(line for part in folder.glob("part-*") for line in part.read_bytes().splitlines())


def _on_cluster(bench: Bench, cluster: Cluster, command: Command, path: Path, *, kill: bool) -> str:
    """With `kill`, a node dies while it works on a split, once another split has been finished."""
    spread = killed = False

    def look(launcher: psutil.Process) -> None:
        nonlocal spread, killed
        nodes = cluster.nodes_reading(path)
        if len(nodes) == NODES and not spread:
            spread = True
            for each in (launcher, *launcher.children(recursive=True), *cluster.processes()):
                with contextlib.suppress(psutil.NoSuchProcess):
                    exposed = [at for at in listening(each) if at[0] != LOOPBACK]
                    _require(not exposed, f"{each.name()} listens on {exposed}")
        if kill and not killed and len(nodes) == NODES and _has_finished_a_split(bench.out):
            nodes[0].kill()
            killed = True

    cluster.restore_nodes()
    shutil.rmtree(bench.out, ignore_errors=True)
    seconds = _follow([*command, "--config", cluster.profile], look, 0.2)
    _require(spread, "the nodes never worked at the same time; try more --summaries")
    _require(killed == kill, "the job ended before a node could be killed; try more --summaries")
    return f"{seconds:.0f} s, with every slot busy" + " until a node was killed" * kill


def _interrupt(bench: Bench, cluster: Cluster, command: Command, path: Path) -> None:
    cluster.restore_nodes()
    shutil.rmtree(bench.out, ignore_errors=True)
    with start([*command, "--config", cluster.profile]) as process:
        while process.poll() is None and not cluster.nodes_reading(path):
            time.sleep(0.2)
        process.send_signal(signal.SIGINT)
    _require(process.returncode == 130, f"status {process.returncode} after Ctrl-C")
    deadline = time.monotonic() + 120
    while len(cluster.processes("pool")) > 1 and time.monotonic() < deadline:
        time.sleep(0.5)
    _require(len(cluster.processes("pool")) == 1, "workers outlived their jobs")
    _require(len(list(bench.out.glob("part-*"))) < _SPLITS, "the cluster carried on after Ctrl-C")


def _has_finished_a_split(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(folder.glob("part-*")) or any(folder.glob("data/counts-*.json"))
    return False


def clusters(bench: Bench, engines: Sequence[str], model: Path) -> None:
    path = bench.input("summaries", bench.summaries).path
    splits = ("--split-bytes", path.stat().st_size // _SPLITS + 1)
    commands = {
        "tag": bench.job("tag", path, "--model", model, *splits, workers=NODES),
        "count": bench.job("count", path, *splits, workers=NODES),
    }
    expected = {}
    for job, command in commands.items():
        shutil.rmtree(bench.out, ignore_errors=True)
        measure(command)
        expected[job] = _result(job, bench.out)
    ids = [json.loads(row)["id"] for row in expected["tag"][1]]
    _require(len(ids) == len(set(ids)) == bench.summaries, "the direct runner lost or repeated a document")

    os.environ["SPARK_LOCAL_IP"] = LOOPBACK  # For the driver, which runs beside the command.
    for engine in engines:
        with Cluster(engine, bench.work) as cluster:
            for job, kill in (("tag", True), ("count", True), ("tag", False)):
                note = _on_cluster(bench, cluster, commands[job], path, kill=kill)
                _require(_result(job, bench.out) == expected[job], f"{job} on {engine} differs ({note})")
                print(f"{engine} {job}: the same as the direct runner; {note}", flush=True)
            _interrupt(bench, cluster, commands["tag"], path)
            print(f"{engine} tag: Ctrl-C ended the cluster's job, and no worker is left", flush=True)


def main() -> None:
    data = Path(os.environ.get("TITLECORE_DATA") or ROOT.parent / "shared" / "data")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("speed", "clusters"))
    parser.add_argument("--work", type=Path, required=True, help="for inputs, environments and logs")
    parser.add_argument("--engine", action="append", choices=ENGINES, help="(default: both)")
    parser.add_argument("--summaries", type=int, default=200_000, help="(default: %(default)s)")
    parser.add_argument("--text", type=Path, default=data / "zh/text", help="to make the summaries from")
    parser.add_argument("--model", type=Path, help="to tag with (default: one trained on the text)")
    options = parser.parse_args()
    if not options.text.exists():
        parser.error(f"no text at {options.text}: set TITLECORE_DATA, or pass --text")
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # Or a background job's children would ignore it.
    bench = Bench(
        text=[str(options.text.resolve())],
        catalogues=[],
        labelled=[],
        headlines=[],
        work=options.work.resolve(),
        summaries=options.summaries,
        runs=1,
    )
    model = options.model.resolve() if options.model else bench.model("tagging")
    {"speed": speed, "clusters": clusters}[options.task](bench, options.engine or ENGINES, model)


if __name__ == "__main__":
    main()
