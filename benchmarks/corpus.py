"""Benchmark inputs from real text: `python -m benchmarks.corpus KIND COUNT SEED OUTPUT SOURCE...`."""

import functools
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import orjson

from titlecore.corpus.listing import list_inputs
from titlecore.formats import reading
from titlecore.records import Document, Row
from titlecore.storage import LOCAL

SUMMARY_CHARACTERS = 150
_ARTICLE_CHARACTERS = 1000


def read_documents(inputs: Sequence[str]) -> list[Document]:
    return [document for file in list_inputs(inputs, LOCAL) for document in reading.read(file.path)]


def summaries(
    documents: Sequence[Document], count: int, seed: int, *, growing: bool = False
) -> Iterator[Row]:
    """Windows at random places, so hardly two are alike. Each has its document's title, if that has one.

    With `growing`, each also has a new word, a new quotation and a new marked title, as no real corpus does.
    """
    chance = random.Random(seed)
    long = [each for each in documents if len(each.text) >= SUMMARY_CHARACTERS] or documents
    weights = [max(len(each.text) - SUMMARY_CHARACTERS, 0) + 1 for each in long]
    for number, document in enumerate(chance.choices(long, weights, k=count)):
        start = chance.randrange(max(len(document.text) - SUMMARY_CHARACTERS, 0) + 1)
        text = document.text[start : start + SUMMARY_CHARACTERS]
        if growing:
            new = "".join(chr(chance.randrange(0x4E00, 0x9FA5)) for _ in range(8))
            text = (
                f"{text[:64]}「{new[:4]}」{text[70:100]} w{number:07x} "
                f"{text[110:130]}《{new[4:]}》{text[136:]}"
            )
        yield {"id": f"{seed}-{number}", "title": document.title, "text": text}


def whole(documents: Sequence[Document], count: int, seed: int, *, shortest: int = 0) -> Iterator[Row]:
    """Up to `count` of the documents themselves, in a random order, none of them twice."""
    long = [each for each in documents if len(each.text) >= shortest] or documents
    for number, each in enumerate(random.Random(seed).sample(long, min(count, len(long)))):
        yield {"id": str(number), "title": each.title, "text": each.text}


def one_document(documents: Sequence[Document], count: int, seed: int) -> Iterator[Row]:
    yield {"id": "1", "text": "".join(row["text"] for row in summaries(documents, count, seed))}


def opening_quotes(_: Sequence[Document], count: int, seed: int) -> Iterator[Row]:
    marks = random.Random(seed).choices("《〈「『“", k=count * SUMMARY_CHARACTERS)
    yield {"id": "1", "text": "".join(["書", *marks])}


KINDS: dict[str, Callable[[Sequence[Document], int, int], Iterator[Row]]] = {
    "summaries": summaries,
    "growing": functools.partial(summaries, growing=True),
    "articles": functools.partial(whole, shortest=_ARTICLE_CHARACTERS),
    "headlines": whole,
    "document": one_document,
    "quotes": opening_quotes,
}


def write(path: Path, rows: Iterator[Row]) -> None:
    """Writes the rows, and then beside them the number of characters in their texts."""
    characters = 0
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        for row in rows:
            characters += len(row["text"])
            stream.write(orjson.dumps(row) + b"\n")
    path.with_suffix(".characters").write_text(str(characters))


if __name__ == "__main__":
    kind, count, seed, output, *sources = sys.argv[1:]
    write(Path(output), KINDS[kind](read_documents(sources), int(count), int(seed)))
