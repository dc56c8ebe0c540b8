import random

import pytest

from benchmarks.memory_totals import MemoryTotals
from titlecore.counts.tally import Tally
from titlecore.headlining.headliner import Headliner
from titlecore.headlining.learned.training import fit
from titlecore.headlining.options import HeadlineOptions
from titlecore.headlining.statistics import count_text
from titlecore.headlining.tables import derive
from titlecore.records import Document, batched
from titlecore.text.batch import Batch
from titlecore.text.segmenter import default_segmenter


class Model:
    """The tables of some documents, and if asked what is learned from them."""

    def __init__(self, documents=(), *, trained=False):
        self.segmenter = default_segmenter()
        tally = Tally()
        for batch in batched(documents):
            count_text(Batch(batch, self.segmenter), tally)
        self.totals = MemoryTotals(tally)
        self.tables = derive(self.totals)
        self.learned = fit(self.totals, self.tables, self.segmenter) if trained else {}

    def headliner(self, protected=None, **options):
        return Headliner(self.tables, self.learned, self.segmenter, HeadlineOptions(**options), protected)

    def rows(self, texts, language=None, **options):
        documents = [Document("", None, text, language) for text in texts]
        return self.headliner(**options).headline(Batch(documents, self.segmenter))

    def row(self, text, language=None, **options):
        return self.rows([text], language, **options)[0]


def _news(count, seed):
    """Made-up company news. A title has the firm, the goods, and a verb that the body says otherwise."""
    rng = random.Random(seed)
    verbs = {"acquired": "Buys", "divested": "Sells", "constructed": "Builds", "shuttered": "Closes"}
    documents = []
    for number in range(count):
        firm, town = (
            "".join(rng.choices("bdklmnrstv", k=3) + rng.choices("aeiou", k=3)).title() for _ in "ab"
        )
        verb = rng.choice(list(verbs))
        goods = f"{rng.choice(['paper', 'steel', 'sugar', 'glass'])} {rng.choice(['mill', 'plant', 'depot'])}"
        text = (
            f"{firm} said it {verb} a {goods} in {town} for {rng.randint(2, 90)} mln dlrs. "
            f"The company gave no further details. Analysts in {town} had expected the move."
        )
        documents.append(Document(str(number), f"{firm} {verbs[verb]} {goods.title()}", text))
    return documents


@pytest.fixture(scope="session")
def model_of():
    return Model


@pytest.fixture(scope="session")
def news():
    return _news


@pytest.fixture(scope="session")
def no_model():
    return Model()


@pytest.fixture(scope="session")
def trained():
    return Model(_news(200, 0), trained=True)
