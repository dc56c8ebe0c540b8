"""An invented corpus, in which works and slogans are told apart by the words round them."""

import random

import pytest

from benchmarks.memory_totals import MemoryTotals
from tests.titlecore.tagging.references import SAMPLES, Plain
from titlecore.counts.tally import Tally
from titlecore.records import Document
from titlecore.tagging import statistics, tables
from titlecore.tagging.learned import training
from titlecore.tagging.learned.analysis import Analysis
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.options import CountOptions, TagOptions
from titlecore.tagging.passages import Passages
from titlecore.tagging.published import lexicon
from titlecore.tagging.tagger import Tagger
from titlecore.tagging.taggers import Taggers
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter

WORKS = [
    "她主演的電影{}下週上映。",
    "他的長篇小說{}去年出版。",
    "樂迷最愛的歌曲{}收錄在新專輯。",
    "昨晚重看了影集{}的結局。",
]
SLOGANS = ["市府推動{}政策已有三年。", "議員批評這是{}的做法。", "業者祭出{}優惠吸引顧客。"]
FILLERS = [
    "今天各地天氣晴朗。",
    "股市收盤小幅上漲。",
    "警方呼籲民眾小心駕駛。",
    "會議將在下午舉行。",
    "港口貨運量持續成長。",
]
CHARACTERS = "山川星月風雨花雪海雲夢影光夜秋春城島橋燈鹿鯨霧森湖沙金石竹松"


class Model:
    def __init__(self, texts=(), catalogue=(), labelled=(), train=False, batch=1000, starter=None, **options):
        self.segmenter, self.tally = default_segmenter(), Tally()
        self.totals = MemoryTotals(self.tally)
        documents = [each if isinstance(each, Document) else Document("", None, each) for each in texts]
        batches = [Batch(documents[i : i + batch], self.segmenter) for i in range(0, len(documents), batch)]
        for each in batches:
            statistics.count_text(each, self.tally)
        listed = [each if isinstance(each, Document) else Document("", each, "") for each in catalogue]
        statistics.count_catalogue(Batch(listed, self.segmenter), self.tally)
        statistics.count_labelled(Batch(labelled, self.segmenter), self.tally)
        candidates = lexicon.candidates(self.totals, self.segmenter)
        for each in batches:
            lexicon.count_plain(each, candidates, self.tally)
        self.tables = tables.derive(self.totals, self.segmenter, CountOptions(**options))
        self.learned, self.checkpoint = (
            training.fit(self.totals, self.tables, self.segmenter, starter) if train else ({}, {})
        )

    def tagger(self, **options):
        def make(_, chosen):
            return Tagger(self.tables, self.learned, self.segmenter, chosen)

        trained = {"zh": bool(self.learned)} if self.tables else {}
        return Taggers(trained, make, [self.segmenter], TagOptions(**options))

    def rows(self, documents, **options):
        return self.tagger(**options).tag(Batch(documents, self.segmenter))

    def titles(self, text, **options):
        (rows,) = self.rows([Document("", None, text)], **options)
        assert all(text[row["start"] : row["end"]] == row["text"] for row in rows)
        return [(row["text"], row["evidence"]) for row in rows]


@pytest.fixture(scope="session")
def build():
    return Model


@pytest.fixture(scope="session")
def corpus():
    choice = random.Random(0)

    def name():
        return "".join(choice.choices(CHARACTERS, k=choice.randint(3, 5)))

    texts = []
    for _ in range(600):
        parts = [choice.choice(WORKS).format(f"《{name()}》"), choice.choice(SLOGANS).format(f"「{name()}」")]
        parts += choice.sample(FILLERS, 2)
        choice.shuffle(parts)
        texts.append("".join(parts))
    return texts + [work.format("《霧港來信》") for work in WORKS]


@pytest.fixture(scope="session")
def labelled():
    choice = random.Random(1)
    documents = []
    for _ in range(300):
        title, filler = "".join(choice.choices(CHARACTERS, k=choice.randint(3, 5))), choice.choice(FILLERS)
        start = len(filler) + 4
        spans = {"titles": [[start, start + len(title)]], "neutral": []}
        documents.append(Document("", None, f"{filler}推薦你看{title}，很好看。", meta=spans))
    return documents


@pytest.fixture(scope="session")
def model(corpus, labelled):
    return Model(corpus, ["雾港来信", "從未提起的書"], labelled, train=True)


@pytest.fixture(scope="session")
def noise():
    """Seeded documents of everything that the loops treat specially."""
    pieces = [
        *'《》〈〉「」『』“”‘’"【】<>()（）、，。！：\n \u2029\x00\u0301😀𠀀1aB',
        "電影",
        "推薦你看",
        "霧港來信",
        "日報",
    ]
    pieces += [*CHARACTERS[:9], "小說「", "《山川》", "(Fog)"]

    def documents(seed, count=150):
        choice = random.Random(seed)

        def text(most):
            return "".join(choice.choices(pieces, k=choice.randint(0, most)))

        return [Document("", text(6) or None, text(40)) for _ in range(count)]

    return documents


@pytest.fixture(scope="session")
def plain(model, corpus, labelled, noise):
    documents = [*noise(2), *labelled[:20], *(Document("", None, text) for text in corpus[:20] + SAMPLES)]
    passages = Passages(documents, model.segmenter)
    return Plain(Analysis(passages, Gazetteer(model.tables, model.learned), model.learned))
