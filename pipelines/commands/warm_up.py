"""`titlecore warm-up`: compiles every inner loop, by running each kind of job on the sample."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pipelines.console import Console, duration
from pipelines.options import WarmUp
from pipelines.runners.options import usable_cores
from pipelines.runners.processes import python_command
from titlecore.demo import copy_sample
from titlecore.errors import TitlecoreError, UsageError
from titlecore.kernels import portable

# The commands of one rehearsal run in order, in a folder of their own. The longest come first.
_REHEARSALS = (
    """
    train summaries.jsonl japanese.jsonl --catalogue catalogue.txt --labelled labelled.jsonl --model model
    evaluate tag gold.jsonl --model model
    """,
    """
    headline news.jsonl -o fallback
    train news.jsonl --model model
    headline news.jsonl new.jsonl --model model -o learned
    headline news.jsonl --model model -o published --method bmw
    evaluate headline news.jsonl --model model
    explain headline --model model Harbour-council-approves-a-new-ferry
    """,
    """
    tag summaries.jsonl new.jsonl japanese.jsonl --catalogue holdings.csv --always catalogue.txt -o tags
    index tags -o index
    explain tag 他在讀「霧港來信」。
    """,
    """
    ingest summaries.jsonl --dedup -o documents
    count documents --model model --split-bytes 1000
    count documents new.jsonl --model model
    tag documents --model model --method bayes -o tags
    inspect model
    """,
)
_JOBS = ("ingest", "count", "train", "tag", "headline", "index")


def run(options: WarmUp) -> None:
    if options.portable and not portable.runs_here():
        raise UsageError(f"--portable needs a processor of the level {portable.LEVEL}, which this one is not")
    environment, began = os.environ | (portable.SETTINGS if options.portable else {}), time.monotonic()

    lanes = min(options.workers or usable_cores(), len(_REHEARSALS))

    def launch(lane: int) -> None:
        with tempfile.TemporaryDirectory(prefix="titlecore-") as folder:
            command = python_command(__name__, folder, call=f"rehearse({lane}, {lanes})", lean=False)
            ended = subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")
        if ended.returncode:
            raise TitlecoreError(f"the warm-up failed: {ended.stderr.strip() or ended.returncode}")

    console = Console(options.quiet)
    console.say("Compiling the inner loops that are not yet stored...")
    with ThreadPoolExecutor(lanes) as threads:
        list(threads.map(launch, range(lanes)))
    console.say(f"warm-up: ready, after {duration(time.monotonic() - began)}")


def rehearse(lane: int, lanes: int) -> None:
    """One process takes several, since much of what Numba compiles for one serves the next."""
    from pipelines.cli import main
    from titlecore.kernels import cache

    for rehearsal in _REHEARSALS[lane::lanes]:
        folder = Path(tempfile.mkdtemp(dir=sys.argv[1]))
        copy_sample(folder)
        with contextlib.chdir(folder):
            for words in map(str.split, rehearsal.strip().splitlines()):
                if status := main([*words, *(["--workers=1", "--quiet"] if words[0] in _JOBS else [])]):
                    sys.exit(status)
    if cache.unstored:
        sys.exit("the compiled code could not be stored; set NUMBA_CACHE_DIR to a folder that can be written")
