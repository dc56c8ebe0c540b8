"""Has the neural method label open text for the learned one: `python -m benchmarks.teacher DATA OUTPUT`.

It writes a labelled file of the sentences without title marks that the starter model is least sure of.
"""

import argparse
import re
from pathlib import Path

import numpy as np
import orjson

import titlecore
from benchmarks import open_sets
from titlecore.records import Row

_CHARACTERS = 300_000
_SURE, _UNSURE = 0.75, 0.25
_SENTENCE = re.compile(r"(?<![^。！？\n])[^。！？\n《》〈〉]{8,100}[。！？]")


def labelled(model: titlecore.Model, data: Path) -> list[Row]:
    documents = (each for name in open_sets.CHINESE.texts for each in open_sets.read(data / name, "text"))
    texts = (each.text for each in documents if not open_sets.is_held_out(each))
    sentences = list(dict.fromkeys(found for text in texts for found in _SENTENCE.findall(text)))
    tagged = model.tag_many(sentences, threshold=0.05)
    doubts = [sum(min(each["score"], 1 - each["score"]) for each in titles) for titles in tagged]
    order = np.argsort(-np.divide(doubts, list(map(len, sentences))), kind="stable")
    chosen = [sentences[i] for i in order[np.cumsum([len(sentences[i]) for i in order]) <= _CHARACTERS]]
    rows = []
    for text, titles in zip(chosen, model.tag_many(chosen, method="neural", threshold=_UNSURE), strict=True):
        sure = [each for each in titles if each["score"] >= _SURE]
        spans = (
            [[each["start"], each["end"]] for each in titles if (each in sure) == side] for side in (1, 0)
        )
        kinds = [each["kind"] or "" for each in sure]
        rows.append({"text": text, **dict(zip(("titles", "neutral"), spans, strict=True)), "kinds": kinds})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds zh/")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    rows = labelled(titlecore.load(), arguments.data)
    arguments.output.write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    print(f"{len(rows):,} sentences with {sum(len(row['titles']) for row in rows):,} titles")


if __name__ == "__main__":
    main()
