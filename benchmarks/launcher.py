"""The benchmark's sections on what the launcher does alone. Each returns one table."""

import itertools
import json
import shutil
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.latency import as_files
from benchmarks.measuring import Bench, measure
from titlecore.tables import table

_CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
_LISTING = "import sys, titlecore.corpus.listing as m; m.list_inputs(sys.argv[1:], m.FileSystem())"


def share(bench: Bench) -> dict[str, Any]:
    """At a million summaries, it counts ten million, and then adds a hundredth to them."""
    size = bench.summaries * 10
    return shares(bench, bench.input("growing", size).path, bench.input("growing", size // 100, seed=2).path)


def shares(bench: Bench, corpus: Path, added: Path, *flags: object) -> dict[str, Any]:
    shutil.rmtree(bench.out, ignore_errors=True)
    rows = []
    for name, more in (("count", ()), ("1% more", (added,))):
        with tempfile.NamedTemporaryFile() as times:
            words = ["count", corpus, *more, "--model", bench.out, "--workers=1", "-q", *flags]
            measure([sys.executable, "-m", "benchmarks.launcher", times.name, bench.clock, *words])
            start_up, whole, inside = json.load(times)
        rows.append((name, start_up, whole, whole - inside, (whole - inside) / whole))
    columns = ["run", "start-up", "the rest", "of it outside the pipelines", "share"]
    return table("launcher", "The launcher's serial work, in seconds (target share: 0.03)", columns, rows)


def files(bench: Bench) -> dict[str, Any]:
    """As many files as summaries, and then a hundred more."""
    folder, new = as_files(bench, bench.summaries, 1), bench.work / "new-files"
    new.mkdir(exist_ok=True)
    with bench.input("summaries", 100, seed=2).path.open("rb") as lines:
        for number, line in enumerate(itertools.islice(lines, 100)):
            (new / f"{number}.jsonl").write_bytes(line)
    commands = {("any", "listing alone"): [sys.executable, "-c", _LISTING, folder]}
    for job, flags in {"tag": ("--model", bench.model("tagging"), "--method=bayes"), "count": ()}.items():
        for run, more in {"first run": (), "nothing new": (), "100 new files": (new,)}.items():
            words = bench.job(job, folder, *flags)
            place = words.index(folder)
            commands[job, run] = [*words[:place], *more, *words[place:]]
    rows = []
    for (job, run), command in commands.items():
        if run == "first run":
            shutil.rmtree(bench.out, ignore_errors=True)
        found = measure(command, bench.clock)
        rows.append((job, run, found.seconds, round(found.peak)))
    title = f"{bench.summaries:,} files of one summary (target: under 1,000 MB)"
    return table("files", title, ["job", "run", "seconds", "peak MB"], rows)


def _time_a_job(report: str, clock: str, *words: str) -> None:
    """Writes the seconds of the imports, of the job after them, and of its pipelines."""
    now = _CLOCKS[clock]
    began, inside = now(), 0.0
    from pipelines.runners.startup import import_beam

    import_beam()
    import pipelines.commands.count
    import pipelines.runners.local.engine  # noqa: F401
    import transforms.batches  # noqa: F401
    from pipelines import cli
    from pipelines.runners.session import Session

    run, imported = Session.run, now()

    def timed(*arguments: Any, **keywords: Any) -> Any:
        nonlocal inside
        before = now()
        outputs = run(*arguments, **keywords)
        inside += now() - before
        return outputs

    Session.run = timed  # type: ignore[method-assign]
    if status := cli.main(list(words)):
        raise SystemExit(status)
    Path(report).write_text(json.dumps([imported - began, now() - imported, inside]))


if __name__ == "__main__":
    _time_a_job(*sys.argv[1:])
