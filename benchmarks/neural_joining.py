"""Fits the weights of `neural/joining.py`: `python -m benchmarks.neural_joining DATA`.

It uses the documents that the adapter was not tuned on, and a learned tagger that is trained without them.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import orjson

from benchmarks import open_sets
from benchmarks.starter import train
from titlecore.kernels.jit import Array
from titlecore.learning.logistic import probability
from titlecore.records import Document
from titlecore.starter import Starter
from titlecore.tagging.learned import augmentation, weak_labels
from titlecore.tagging.learned.examples import Reader
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.learned.tagged_text import TaggedText
from titlecore.tagging.learned.tagger import LearnedTagger
from titlecore.tagging.learned.views import first
from titlecore.tagging.neural import joining
from titlecore.tagging.neural.examples import with_plain_quotations
from titlecore.tagging.neural.reading import Read
from titlecore.tagging.neural.tagger import NeuralTagger
from titlecore.tagging.options import TagOptions
from titlecore.text.segmenter import default_segmenter

_CHARACTERS = 60_000  # Of each view.
_RIDGE = 1.0


def without_held_out(data: Path) -> Starter:
    texts, catalogues, labelled = ([data / name for name in names] for names in open_sets.CHINESE)
    with tempfile.TemporaryDirectory() as folder:

        def copy(path: Path, role: str) -> Path:
            kept = (each for each in open_sets.read(path, role) if not open_sets.is_held_out(each))
            rows = ({**(each.meta or {}), "title": each.title, "text": each.text} for each in kept)
            (target := Path(folder, f"{path.name}.jsonl")).write_bytes(b"\n".join(map(orjson.dumps, rows)))
            return target

        texts, labelled = (
            [copy(each, "text") for each in texts],
            [copy(each, "labelled") for each in labelled],
        )
        return train(texts, catalogues, labelled, None)


def held_out(data: Path, reader: Reader) -> Iterator[TaggedText]:
    """The written examples, forum posts and real documents; as they are, and with their marks hidden."""

    def documents(path: Path, role: str) -> list[Document]:
        return list(filter(open_sets.is_held_out, open_sets.read(path, role)))

    random = Random(0)
    own = [each for path in open_sets.WRITTEN for each in documents(path, "labelled")]
    written = list(weak_labels.by_labels(own, reader.segmenter))
    forum = weak_labels.by_labels(
        documents(data / open_sets.CHINESE.labelled[0], "labelled"), reader.segmenter
    )
    real = [each for name in open_sets.CHINESE.texts[:5] for each in documents(data / name, "text")]
    marking = [with_plain_quotations(each) for each in weak_labels.by_marks(real, *reader) if each.has_titles]
    paragraphs = [part for each in marking for part in augmentation.sentences(each, random, 0.2)]
    random.shuffle(paragraphs)
    yield from written
    yield from (augmentation.without_marks(each, random) for each in written if each.has_title_marks)
    yield from first(forum, _CHARACTERS // 4)
    yield from first(paragraphs, _CHARACTERS)
    yield from (augmentation.without_marks(each, random) for each in first(reversed(paragraphs), _CHARACTERS))


def examples(data: Path, model: Starter, read: Read | None = None) -> Array:
    """For each span that the encoder reads: a row of its inputs, followed by its verdict."""
    reader = Reader(default_segmenter(), Gazetteer(model.tables, model.learned), model.learned)
    learned = {name: array for name, array in model.learned.items() if not name.startswith("labelled_")}
    tagger, rows = NeuralTagger(model.tables, learned, TagOptions(), read), []
    for tagged in reader.batches(held_out(data, reader), 0):
        reading = tagger.reading(passages := tagged.analysis.passages)
        for weighing in LearnedTagger.weigh(tagger, passages, reading.proposals())[-1]:
            spans = weighing.spans
            (titles, known), is_read = tagged.verdicts(spans), reading.has_read(spans.starts, spans.ends)
            named = joining.inputs(weighing, reading.chances(spans.starts, spans.ends))
            rows.append(
                np.column_stack([*(named[name] for name in joining.WEIGHTS), titles])[known & is_read]
            )
    return np.concatenate(rows)


def fitted(rows: Array) -> dict[str, float]:
    """By Newton's method."""
    names = list(joining.WEIGHTS)
    inputs, verdicts, weights = rows[:, :-1], rows[:, -1], np.zeros(len(names))
    for _ in range(20):
        chances = probability(inputs @ weights)
        curvature = (inputs.T * chances * (1 - chances)) @ inputs + _RIDGE * np.eye(len(names))
        weights += np.linalg.solve(curvature, inputs.T @ (verdicts - chances) - _RIDGE * weights)
    return dict(zip(names, weights.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds zh/")
    data = parser.parse_args().data
    rows = examples(data, without_held_out(data))
    print(f"{len(rows):,} spans give {fitted(rows)}")


if __name__ == "__main__":
    main()
