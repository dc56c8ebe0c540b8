"""Runs a command with a starter model that knows only a little, since the real one would fill an archive."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from benchmarks.starter import train
from pipelines.cli import main
from titlecore import demo
from titlecore.model import tasks

if __name__ == "__main__":
    sample = Path(demo.__file__).parent
    small = train([sample / "new.jsonl"], [], [sample / "gold.jsonl"], None)
    assert small.learned
    tasks.load_starter = lambda _: small
    sys.exit(main(sys.argv[1:]))
