"""Prints the accuracy tables of docs/tagging.md: `python -m benchmarks.tagging_accuracy DATA`."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.open_sets import LIST_KINDS
from benchmarks.starter import train
from titlecore.formats import reading
from titlecore.records import Document, Row
from titlecore.starter import Starter, load_starter
from titlecore.tagging.decisions import MARKS, Decisions
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.learned.tagger import LearnedTagger
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
from titlecore.tagging.tagger import Tagger
from titlecore.tagging.taggers import Taggers
from titlecore.text.segmenter import default_segmenter
from titlecore.works.catalogue import Catalogue
from titlecore.works.records import record_of

_AS_QUOTES = str.maketrans("《》〈〉", "「」「」")
_GENRES = ("mixed", "bare", "questions", "requests")


class _WithoutAgreement(Tagger):
    """Judges each span by itself."""

    def weigh(self, passages: Passages) -> Decisions:
        assert isinstance(self.scorer, LearnedTagger)
        weighed = self.scorer.judge(passages)[-1]
        return weighed._replace(ranks=weighed.ranks + (weighed.ranks > 0) * (1 - weighed.scores) / 2)


class _Search(Tagger):
    """Takes everything in 《》."""

    def weigh(self, passages: Passages) -> Decisions:
        spans = passages.enclosed.take(passages.codes[passages.enclosed.opens] == ord("《"))
        return Decisions.of(spans.starts, spans.ends, 1, MARKS, 0)


def _dev_sets(folder: Path) -> dict[str, list[Document]]:
    def read(part: str, name: str) -> list[Document]:
        return list(reading.read(str(folder / part / f"{name}-dev.jsonl"), role="labelled"))

    sets = {name: read("genres", name) for name in _GENRES}
    sets |= {name: read("labelled", name) for name in ("summaries", "newswire", "cluener", "forum")}
    quoted = [replace(document, text=document.text.translate(_AS_QUOTES)) for document in sets["summaries"]]
    return sets | {"summaries in 「」": quoted}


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
        [path for pattern in patterns for path in sorted(folder.glob(pattern))]
        for patterns in (("*text/*",), ("catalogues/*", "works/*"), ("*labelled/*-train.*",))
    )
    sets, starter = _dev_sets(folder), load_starter()

    def evaluated(
        model: Starter,
        method: str = "learned",
        kind: type[Tagger] = Tagger,
        catalogue: Catalogue | None = None,
    ) -> list[Row]:
        # A few test texts are also in the labelled files, and must not get their labels from there.
        learned = {name: array for name, array in model.learned.items() if not name.startswith("labelled_")}
        tagger = kind(model.tables, learned, default_segmenter(), TagOptions(method=method), catalogue)
        return [evaluate(Taggers.of(tagger), documents) for documents in sets.values()]

    def measure(name: str, model: Starter, method: str = "learned", kind: type[Tagger] = Tagger) -> list[Row]:
        results = evaluated(model, method, kind)
        _line(
            [name, *("{:.3f} ({:.2f}–{:.2f})".format(each["f1"], *each["f1_interval"]) for each in results)]
        )
        return results

    whole = train(texts, catalogues, labelled, starter)
    _header("F1, with its 95% interval", list(sets))
    measure("everything in 《》", whole, kind=_Search)
    measure("`rules`", whole, "rules")
    measure("`bayes`", whole, "bayes")
    of_starter = measure("the starter model", starter)
    results = measure("`learned`", whole)
    measure("no repeats or other names", whole, kind=_WithoutAgreement)
    measure("`--no-starter`", train(texts, catalogues, labelled, None))
    news = sorted(folder.glob("text/hk-news-*"))
    of_news = measure("Hong Kong news alone", train(news, [], [], starter))
    measure("the same, `--no-starter`", train(news, [], [], None))

    _header("Kinds and links", list(sets))
    kinds = {"the starter model": of_starter, "Hong Kong news alone": of_news, "`learned`": results}
    for name, found in kinds.items():
        _line([f"kinds, {name}", *(f"{each['kind_accuracy']:.3f}" for each in found)])
    catalogue = Catalogue.of(
        record_of(document, LIST_KINDS.get(path.name))
        for path in catalogues
        for document in reading.read(str(path), role="catalogue")
    )
    for name, model in (("the starter model", starter), ("`learned`", whole)):
        found = evaluated(model, catalogue=catalogue)
        for figure in ("link_precision", "link_recall"):
            _line([f"{figure}, {name}", *(f"{each[figure] or 0:.3f}" for each in found)])
    _line(["links", *(_rows(each, "links")[0][2] for each in found)])
    _line(["titles with a record", *(_rows(each, "links")[1][2] for each in found)])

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
