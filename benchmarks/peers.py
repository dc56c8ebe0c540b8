"""The programs that titlecore is measured against: `python -m benchmarks.peers NAME INPUT OUTPUT`.

Each reads the same JSON Lines as titlecore does, in one process.
"""

import json
import logging
import sys
from collections.abc import Iterator

import orjson


def texts(path: str) -> Iterator[str]:
    with open(path, "rb") as stream:
        for line in stream:
            yield orjson.loads(line)["text"]


def parse(path: str, output: str) -> None:
    """The limit: parse the input and do nothing else."""
    with open(output, "w") as stream:
        print(sum(map(len, texts(path))), file=stream)


def word_count(path: str, output: str) -> None:
    logging.disable(logging.WARNING)
    import apache_beam as beam
    import rjieba
    from apache_beam.runners.portability.fn_api_runner import FnApiRunner

    with beam.Pipeline(FnApiRunner()) as pipeline:
        _ = (
            pipeline
            | beam.io.ReadFromText(path)
            | beam.FlatMap(lambda line: [(word, 1) for word in rjieba.cut(json.loads(line)["text"])])
            | beam.CombinePerKey(sum)
            | beam.io.WriteToText(output)
        )


def segment(path: str, output: str) -> None:
    import jieba

    jieba.setLogLevel(logging.ERROR)
    with open(output, "w") as stream:
        print(sum(len(jieba.lcut(text, HMM=False)) for text in texts(path)), file=stream)


def segment_in_rust(path: str, output: str) -> None:
    import rjieba

    with open(output, "w") as stream:
        print(sum(len(rjieba.cut(text, False)) for text in texts(path)), file=stream)


def keywords(path: str, output: str) -> None:
    import yake

    extractor = yake.KeywordExtractor(lan="en", n=1, top=7)
    with open(output, "wb") as stream:
        for text in texts(path):
            stream.write(orjson.dumps([word for word, _ in extractor.extract_keywords(text)]) + b"\n")


PEERS = {
    "parse": parse,
    "word-count": word_count,
    "rjieba": segment_in_rust,
    "jieba": segment,
    "yake": keywords,
}

if __name__ == "__main__":
    PEERS[sys.argv[1]](*sys.argv[2:])
