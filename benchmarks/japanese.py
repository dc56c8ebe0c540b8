"""Prints the figures of docs/languages.md: `python -m benchmarks.japanese DATA [SECTION]...`.

The section `ginza` needs `pip install ginza ja-ginza`.
"""

import itertools
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import titlecore
from benchmarks import open_sets, sections
from benchmarks.starter import train
from titlecore.metrics.spans import Gold, Span, precision_recall_f1
from titlecore.records import Document
from titlecore.starter import Starter, load_starter
from titlecore.tagging.evaluation import evaluate
from titlecore.tagging.options import TagOptions
from titlecore.tagging.passages import Passages
from titlecore.tagging.segmenters import installed
from titlecore.tagging.tagger import Tagger
from titlecore.tagging.taggers import Taggers

_GINZA_WORKS = {
    "Art_Other",
    "Book",
    "Broadcast_Program",
    "Magazine",
    "Movie",
    "Music",
    "Newspaper",
    "Picture",
}
_GINZA_WORKS |= {"Printing_Other", "Show"}
_TIMED_CHARACTERS = 4_000_000


def _gold(data: Path) -> list[Document]:
    return list(open_sets.read(data / "ja/labelled/mixed-dev.jsonl", "labelled"))


def _measure(name: str, documents: list[Document], find: Callable[[str], Iterable[Span]]) -> None:
    verdicts, titles = list[bool | None](), 0
    for document in documents:
        gold = Gold(*((document.meta or {}).get(each, []) for each in ("titles", "neutral")))
        verdicts += map(gold.judge, find(document.text))
        titles += len(gold.titles)
    right = verdicts.count(True)
    scores = precision_recall_f1(right, verdicts.count(False), titles - right)
    print(f"| {name} | {' | '.join(f'{each:.3f}' for each in scores)} | | |", flush=True)


def accuracy(data: Path) -> None:
    texts, _, labelled = ([data / name for name in names] for names in open_sets.JAPANESE)
    gold, starter, segmenter = _gold(data), load_starter("ja"), installed("ja")

    def in_marks(text: str) -> Iterator[Span]:
        passages = Passages([Document("", None, text)], segmenter)
        spans = passages.enclosed.take(passages.codes[passages.enclosed.opens] == ord("『"))
        return zip((spans.starts - 2).tolist(), (spans.ends - 2).tolist(), strict=True)

    def measure(name: str, model: Starter, method: str = "learned") -> None:
        tagger = Tagger(model.tables, model.learned, segmenter, TagOptions(method=method))
        found = evaluate(Taggers.of(tagger), gold)
        figures = [f"{found[each]:.3f}" for each in ("precision", "recall", "f1")]
        interval = "{:.2f}–{:.2f}".format(*found["f1_interval"])
        kinds = f"{found['kind_accuracy']:.3f}" * (method == "learned")
        print(f"| {name} | {' | '.join(figures)} | {interval} | {kinds} |", flush=True)

    _measure("Everything in 『』", gold, in_marks)
    trained = train(texts, [], labelled, starter, "ja")
    measure("`rules`", trained, "rules")
    measure("`bayes`", trained, "bayes")
    measure("The starter model", starter)
    measure("`learned`", trained)
    measure("`learned`, with `--no-starter`", train(texts, [], labelled, None, "ja"))


def ginza(data: Path) -> None:
    import spacy

    read = spacy.load("ja_ginza")
    _measure(
        "GiNZA's work classes",
        _gold(data),
        lambda text: [(e.start_char, e.end_char) for e in read(text).ents if e.label_ in _GINZA_WORKS],
    )


def speed(data: Path) -> None:
    """In this process, with the starter model, on encyclopedia articles and on news."""
    sets = {
        "Chinese": ("zh/text/tw-encyclopedia.jsonl.gz", "zh/text/hk-news-sample.jsonl.gz"),
        "Japanese": open_sets.JAPANESE.texts,
    }
    model, texts = titlecore.load(), {name: _texts(data, files) for name, files in sets.items()}
    for method in ("bayes", "learned"):
        rates: dict[str, list[float]] = {name: [] for name in sets}
        for _, (name, own) in itertools.product(range(4), texts.items()):
            began = time.process_time()
            model.tag_many(own, method=method)
            rates[name].append(sum(map(len, own)) / (time.process_time() - began) / 1e6)
        chinese, japanese = (statistics.median(each[1:]) for each in rates.values())
        print(f"| `{method}` | {chinese:.1f} | {japanese:.1f} | {japanese / chinese:.2f} |", flush=True)


def _texts(data: Path, files: Iterable[str]) -> list[str]:
    found = []
    for name in files:
        size = 0
        for document in open_sets.read(data / name, "text"):
            if (size := size + len(document.text)) > _TIMED_CHARACTERS // 2:
                break
            found.append(document.text)
    return found


if __name__ == "__main__":
    sections.run(__doc__, [accuracy, speed], [ginza])
