"""How far a lagging second pass moves accuracy: `python -m benchmarks.lag DATA`.

The corpus arrives one file at a time, so each file is searched only for the titles known by then.
"""

import sys
import tempfile
from pathlib import Path

from pipelines.cli import main
from titlecore.formats.reading import read
from titlecore.model.loaded import Scorers
from titlecore.model.store import Store
from titlecore.tables import render, table
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.options import TagOptions

SETS = ("newswire", "summaries", "cluener", "forum")


def trial(data: Path, model: str) -> list[list[object]]:
    def update(*arguments: object) -> None:
        if status := main([*map(str, arguments), "--model", model, "--workers=1", "-q"]):
            raise SystemExit(status)

    for path in sorted((data / "text").iterdir()):
        update("count", path, "--catalogue", data / "catalogues")
    rows: list[list[object]] = []
    for name, flags in (("lagging", []), ("after --full", ["--full"])):
        update("train", "--labelled", data / "labelled/*-train.jsonl", *flags)
        for method in ("bayes", "learned"):
            tagger = Scorers.open(Store(model)).tagger(TagOptions(method=method))
            golds = (read(str(data / f"labelled/{each}-dev.jsonl"), role="labelled") for each in SETS)
            rows.append([method, name, *(evaluate(tagger, gold)["f1"] for gold in golds)])
    return rows


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(
            render(
                table("lag", "Span F1", ["method", "model", *SETS], trial(Path(sys.argv[1], "zh"), folder))
            )
        )
