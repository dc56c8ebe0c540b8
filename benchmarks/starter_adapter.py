"""Tunes the shipped adapter: `python -m benchmarks.starter_adapter DATA CHECKPOINT`.

It takes about an hour and a half on one core, and carries on from the CHECKPOINT file if it is stopped.
"""

import argparse
import itertools
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from safetensors.numpy import save_file

from benchmarks import open_sets
from titlecore import starter
from titlecore.formats.aliases import aliases
from titlecore.formats.record_kinds import kind_of
from titlecore.records import Document
from titlecore.tagging.neural import tuning
from titlecore.tagging.neural.adapter import DEFAULT_ENCODER
from titlecore.tagging.neural.encoder import Encoder
from titlecore.tagging.neural.examples import Example, Pool, stream
from titlecore.tagging.neural.sources import Sources, named
from titlecore.text.segmenter import default_segmenter
from titlecore.works.kinds import KINDS

_TOKENS = 2_500_000
# How many examples each stage has, and the shares of: the corpus's sentences with titles and without, the
# forum, MultiCoNER, and the two files of written examples. Weak labels come first, and the cleanest last.
_STAGES = (
    (22_500, (0.5, 0.17, 0.2, 0.13)),
    (27_000, (0.22, 0.12, 0.06, 0.04, 0.56)),
    (None, (0.17, 0.1, 0.04, 0.02, 0.33, 0.34)),
)
_STEPS_A_CHECKPOINT = 100
_COMMON_NOUN = 3  # MultiCoNER labels genres as titles. A span that it has so often is taken for unsure.


def _without_common_nouns(documents: list[Document]) -> Iterator[Document]:
    def labels(document: Document) -> list[tuple[list[int], str]]:
        return list(zip(*((document.meta or {})[name] for name in ("titles", "kinds")), strict=True))

    times = Counter(each.text[slice(*span)] for each in documents for span, _ in labels(each))
    for document in documents:
        kept = [each for each in labels(document) if times[document.text[slice(*each[0])]] < _COMMON_NOUN]
        if len(kept) == len(labels(document)):
            # It calls periodicals books, and operas music.
            kinds = ["" if kind in ("book", "music") else kind for _, kind in kept]
            yield replace(document, meta={**(document.meta or {}), "kinds": kinds})


def examples(data: Path) -> Iterator[Example]:
    def read(name: str | Path, role: str) -> list[Document]:
        return [each for each in open_sets.read(data / name, role) if not open_sets.is_held_out(each)]

    shipped, random = starter.load_starter(), Random(0)
    sources = Sources(shipped.tables, shipped.learned, default_segmenter())
    titled, empty = sources.marked([each for name in open_sets.CHINESE.texts for each in read(name, "text")])
    forum, multiconer = (read(name, "labelled") for name in open_sets.CHINESE.labelled[:2])
    weak = [titled, empty, sources.labelled(forum), sources.labelled(list(_without_common_nouns(multiconer)))]
    names = [
        named(name, KINDS.index(kind))
        for record in open_sets.read(data / "zh/works/wikipedia-names.csv", "catalogue")
        if (kind := kind_of(record))
        for name in [record.title or "", *aliases(record)[:1]]
    ]
    print("characters:", [sum(len(each.tagged.text) for each in pool) for pool in weak], flush=True)
    pools = [*weak, *(sources.labelled(read(path, "labelled")) for path in open_sets.WRITTEN)]
    for count, shares in _STAGES:
        yield from itertools.islice(stream(list(map(Pool, pools, shares)), names, random), count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds zh/")
    parser.add_argument("checkpoint")
    parser.add_argument("output", nargs="?", default=starter.ADAPTER_PATH)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    encoder = Encoder(DEFAULT_ENCODER)
    tuner = tuning.Tuner(encoder, tuning.FIRST_RATE)
    if os.path.exists(arguments.checkpoint):
        state = torch.load(arguments.checkpoint, weights_only=True)
        encoder.load_state_dict(state["weights"], strict=False)
        tuner.optimizer.load_state_dict(state["optimizer"])
        tuner.tokens = state["tokens"]
    steps = tuner.run(examples(arguments.data), default_segmenter(), lambda: tuner.tokens / _TOKENS)
    while errors := list(itertools.islice(steps, _STEPS_A_CHECKPOINT)):
        print(f"{tuner.tokens:,} tokens, error {np.mean(errors):.4f}", flush=True)
        state = {
            "weights": encoder.tuned(),
            "optimizer": tuner.optimizer.state_dict(),
            "tokens": tuner.tokens,
        }
        torch.save(state, f"{arguments.checkpoint}.new")
        os.replace(f"{arguments.checkpoint}.new", arguments.checkpoint)
        save_file(encoder.adapter().arrays(), arguments.output)


if __name__ == "__main__":
    main()
