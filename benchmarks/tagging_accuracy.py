"""Prints the accuracy tables of docs/tagging.md: `python -m benchmarks.tagging_accuracy DATA`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.starter import train
from titlecore.arrays import Arrays
from titlecore.formats import reading
from titlecore.records import Document, Row
from titlecore.starter import starter_arrays
from titlecore.tagging.decisions import UNMARKED, Decisions
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.learned.tagger import LearnedTagger
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
from titlecore.tagging.tagger import Tagger
from titlecore.text.segmenter import default_segmenter

_AS_QUOTES = str.maketrans("《》〈〉", "「」「」")


class _WithoutAgreement(Tagger):
    """Judges each span by itself."""

    def weigh(self, passages: Passages) -> Decisions:
        assert isinstance(self.scorer, LearnedTagger)
        _, weighed = self.scorer.judge(passages)
        return weighed._replace(ranks=weighed.ranks + (weighed.ranks > 0) * (1 - weighed.scores) / 2)


class _EnclosedOnly(_WithoutAgreement):
    def weigh(self, passages: Passages) -> Decisions:
        weighed = super().weigh(passages)
        return weighed.take(weighed.evidence != UNMARKED)


def _dev_sets(folder: Path) -> dict[str, list[Document]]:
    def read(name: str) -> list[Document]:
        return list(reading.read(str(folder / f"{name}-dev.jsonl"), role="labelled"))

    quoted = [replace(document, text=document.text.translate(_AS_QUOTES)) for document in read("summaries")]
    return {
        "newswire": read("newswire"),
        "summaries": read("summaries"),
        "summaries in 「」": quoted,
        "cluener": read("cluener"),
        "forum": read("forum"),
    }


def _line(cells: Sequence[object]) -> None:
    print(
        "|",
        " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def _header(title: str, columns: Sequence[str]) -> None:
    print(f"\n{title}\n")
    _line(["", *columns])
    print("|---" + "|--:" * len(columns) + "|")


def _rows(result: Row, name: str) -> list[list[Any]]:
    return next(table["rows"] for table in result["tables"] if table["name"] == name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds zh/")
    folder = parser.parse_args().data / "zh"
    if not folder.is_dir():
        parser.error(f"{folder} is missing")
    texts, catalogues, labelled = (
        sorted(folder.glob(each)) for each in ("text/*", "catalogues/*", "labelled/*-train.*")
    )
    sets = _dev_sets(folder / "labelled")

    def measure(
        name: str, arrays: tuple[Arrays, Arrays], method: str = "learned", kind: type[Tagger] = Tagger
    ) -> list[Row]:
        tagger = kind(*arrays, default_segmenter(), TagOptions(method=method))
        results = [evaluate(tagger, documents) for documents in sets.values()]
        _line(
            [name, *("{:.3f} ({:.2f}–{:.2f})".format(each["f1"], *each["f1_interval"]) for each in results)]
        )
        return results

    whole = train(texts, catalogues, labelled)
    _header("F1, with its 95% interval", list(sets))
    measure("`rules`", whole, "rules")
    measure("`bayes`", whole, "bayes")
    results = measure("`learned`", whole)
    measure("marked and quoted spans only", whole, kind=_EnclosedOnly)
    measure("no repeats or foreign names", whole, kind=_WithoutAgreement)
    measure("no labelled files", train(texts, catalogues, []))
    measure("no catalogues", train(texts, [], labelled))
    measure("text only", train(texts, [], []))
    measure("labelled files only", train([], [], labelled))
    measure("starter model", starter_arrays())

    _header("`learned` in detail", list(sets))
    for name in ("precision", "recall"):
        _line([name, *(each[name] for each in results)])
    for table in ("by-marking", "seen-unseen"):
        for rows in zip(*(_rows(each, table) for each in results), strict=True):
            _line([f"F1, {rows[0][0]}", *(f"{row[-1]:.2f} ({row[1] + row[3]})" for row in rows)])
    bins = [{row[0]: row for row in _rows(each, "calibration")} for each in results]
    for name in sorted({str(name) for each in bins for name in each}):
        _line(
            [
                f"right, of scores {name}",
                *(f"{each[name][3]:.2f} ({each[name][1]})" if name in each else "" for each in bins),
            ]
        )


if __name__ == "__main__":
    main()
