import random

import numpy as np
import pytest

from titlecore.errors import ModelError
from titlecore.headlining.learned import ranker, training
from titlecore.headlining.learned.features import word_features
from titlecore.headlining.learned.morphology import learn_endings, stem_keys
from titlecore.learning.feature_names import pack
from titlecore.metrics.headlines import title_word_overlap
from titlecore.records import Document
from titlecore.text.codes import encode


def f1(model, documents, **options):
    rows = model.rows([document.text for document in documents], **options)
    pairs = zip(rows, documents, strict=True)
    return np.mean(
        [title_word_overlap(map(str.lower, r["words"]), d.title.lower().split()).f1 for r, d in pairs]
    )


def test_learns_names_by_context_and_verbs_that_the_body_lacks(trained, news):
    assert f1(trained, news(50, 1)) > 0.95
    assert f1(trained, news(50, 1), method="bmw-tf") <= 0.75
    row = trained.row("Zorvex said it shuttered a steel mill in Ostby for 9 mln dlrs.")
    assert sorted(row["words"]) == ["Closes", "Zorvex", "mill", "steel"]


@pytest.mark.parametrize(("distinct", "copies"), [(10, 1), (40, 25)])
def test_tiny_and_repeated_corpora_still_beat_the_published_method(model_of, news, distinct, copies):
    model = model_of(news(distinct, 0) * copies, trained=True)
    assert f1(model, news(50, 1)) > f1(model, news(50, 1), method="bmw-tf")


def test_too_few_documents_teach_nothing(model_of, news):
    assert model_of(news(3, 0) * 10, trained=True).learned == model_of(trained=True).learned == {}


def test_fitting_does_not_depend_on_the_order_of_documents(model_of, news, trained):
    again = model_of(news(200, 0)[::-1], trained=True).learned
    assert again.keys() == trained.learned.keys()
    assert all(np.array_equal(again[name], trained.learned[name]) for name in again)


def test_what_was_learned_serves_later_tables(model_of, news, trained):
    later = model_of(news(200, 0) + news(300, 2))
    later.learned = trained.learned
    assert f1(later, news(50, 1)) > 0.95


def test_fitting_and_scoring_find_features_by_name(model_of, news, trained, monkeypatch):
    def chances(model):
        rows = model.headliner().explain("Zorvex said it shuttered a steel mill.")["tables"][0]["rows"]
        return {word: chance for word, _, chance, *_ in rows}

    def backwards(*arguments):
        return dict(reversed(word_features(*arguments).items()))

    before = chances(trained)
    monkeypatch.setattr(ranker, "word_features", backwards)
    assert chances(trained) == before

    monkeypatch.undo()
    monkeypatch.setattr(training, "word_features", backwards)
    assert chances(model_of(news(200, 0), trained=True)) == pytest.approx(before, abs=0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"en/second.inputs": pack(["position: first", "sound: rhyme"])}, "lacks: 'sound: rhyme'; upgrade"),
        ({"version": np.array([ranker.VERSION + 1])}, f"format {ranker.VERSION + 1}.*upgrade"),
    ],
)
def test_a_model_of_a_later_release_is_refused(trained, monkeypatch, changes, message):
    monkeypatch.setattr(trained, "learned", trained.learned | changes)
    with pytest.raises(ModelError, match=message):
        trained.row("Zorvex said it shuttered a steel mill.")


def test_titles_in_another_language(model_of):
    rng = random.Random(0)
    subjects = {"farmers": "రైతుల", "students": "విద్యార్థుల", "workers": "కార్మికుల", "doctors": "వైద్యుల"}
    events = {"strike": "సమ్మె", "meeting": "సమావేశం", "protest": "నిరసన"}
    pairs = [(rng.choice(list(subjects)), rng.choice(list(events))) for _ in range(120)]
    documents = [
        Document("", f"{subjects[who]} {events[what]}", f"The {who} held a {what} on day {number}.")
        for number, (who, what) in enumerate(pairs)
    ]
    row = model_of(documents, trained=True).row("Yesterday the doctors began a strike.")
    assert row["headline"] == "వైద్యుల సమ్మె"


def test_the_form_that_titles_prefer_is_chosen_for_a_new_word(model_of):
    rng = random.Random(0)
    places = ["".join(rng.choices("கசடதபமரல", k=5)) for _ in range(150)]
    titled = [Document("", f"{place}க்கு மழை", f"நேற்று {place}யில் மழை பெய்தது") for place in places[1:]]
    untitled = [Document("", None, f"{place}க்கு {place}யில் {place} சாலை") for place in places]
    words = model_of(titled + untitled, trained=True).row(f"நேற்று {places[0]}யில் மழை பெய்தது", words=4)[
        "words"
    ]
    assert [word for word in words if word.startswith(places[0])] == [f"{places[0]}க்கு"]


def test_endings_come_from_the_vocabulary():
    stems = ["walk", "jump", "paint", "climb", "count", "print"]
    endings = learn_endings([stem + ending for stem in stems for ending in ("", "ed", "ing")])
    words = encode(["melt", "melted", "melting", "melter", "red", "ring"])
    keys = stem_keys(words.codes, words.starts, words.ends, endings).tolist()
    assert [keys.index(key) for key in keys] == [0, 0, 0, 3, 4, 5]
