import random
from collections import Counter

import numpy as np
import pytest

from titlecore.counts.table import add_tables
from titlecore.errors import ModelError
from titlecore.headlining import tables
from titlecore.headlining.bmw.ordering import bigram_probability
from titlecore.headlining.statistics import EDGE
from titlecore.records import Document
from titlecore.text.keys import string_keys

WORDS = ["oil", "gas", "up", "down", "7", "వేడుకలు", "bank"]


def corpus(seed):
    rng = random.Random(seed)

    def text(most):
        return rng.choice([" ", ", "]).join(rng.choices(WORDS, k=rng.randint(0, most)))

    return [Document("", text(4).upper(), text(9), rng.choice(["en", "x/y"])) for _ in range(150)]


def counts_of(model, language):
    return tables.Counts(tables.split_languages(model.tables, tables.VERSION)[language])


@pytest.mark.parametrize("language", ["en", "x/y"])
@pytest.mark.kernels
def test_counts_agree_with_plain_python(model_of, language):
    documents = corpus(1)
    bodies, titled, both, titles, bigrams, lengths = (Counter() for _ in range(6))
    for document in documents:
        body, title = (each.lower().replace(",", "").split() for each in (document.text, document.title))
        if body and document.language == language:
            bodies.update(set(body))
            lengths[len(title)] += 1
            if title:
                titled.update(set(body))
                both.update(set(body) & set(title))
                titles.update(title)
                bigrams.update(zip(["", *title], [*title, ""], strict=True))
    counts = counts_of(model_of(documents), language)
    keys = string_keys(WORDS)
    for found, expected in zip(counts.words(keys), (bodies, titled, both, titles), strict=True):
        assert found.tolist() == [expected[word] for word in WORDS]
    assert counts.lengths[:6].tolist() == [lengths[n] for n in range(6)]
    keys, names = np.append(keys, EDGE), [*WORDS, ""]
    found = counts.bigrams(np.repeat(keys, len(keys)), np.tile(keys, len(keys)))
    assert found.tolist() == [bigrams[first, second] for first in names for second in names]
    assert bigram_probability(counts, np.full(len(keys), keys[0]), keys).sum() == pytest.approx(1)


def test_the_counts_of_parts_add_up(model_of):
    documents = corpus(2)
    whole, parts = model_of(documents).totals, [model_of(documents[i::3][::-1]).totals for i in range(3)]
    assert len(whole.names()) == 6
    for name in whole.names():
        assert np.array_equal(whole.read(name).rows, add_tables([part.read(name).rows for part in parts]))


def test_composed_and_decomposed_spellings_count_as_one_word(model_of):
    spellings = ["caf\u00e9", "cafe\u0301", "tea", "cafe\u0301"]
    counts = counts_of(model_of([Document("", "CAFE\u0301", text) for text in spellings]), "en")
    assert [each[0] for each in counts.words(string_keys(spellings))] == [3, 3, 3, 4]


def test_summary(model_of):
    documents = [
        Document("", "Oil up", "Oil rose."),
        Document("", None, "Gas fell."),
        Document("", "A film", ""),
    ]
    assert tables.summary(model_of(documents).tables) == {
        "en": {"documents": 2, "titled_documents": 1, "mean_title_words": 2, "words": 5, "title_bigrams": 3}
    }
    assert tables.summary(model_of().tables) == {}


def test_tables_of_another_version_are_refused(trained):
    with pytest.raises(ModelError, match="format 99.*upgrade"):
        tables.summary({**trained.tables, "version": np.array([99])})
