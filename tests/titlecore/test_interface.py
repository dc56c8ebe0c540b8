import pickle

import pandas
import pytest
import spacy

import titlecore
from tests.corpora import SAMPLE, records, tables
from titlecore import Document, TitlecoreError, UsageError
from titlecore.model.store import Store

TEXT = "他說《紅樓夢》很好看。"


def test_a_program_trains_the_very_model_of_the_command(sample_model, tmp_path):
    documents = titlecore.read(SAMPLE / "summaries.jsonl", SAMPLE / "news.jsonl")
    extras = {"catalogues": SAMPLE / "catalogue.txt", "labelled": [SAMPLE / "labelled.jsonl"]}
    model = titlecore.train(tmp_path / "m", documents, **extras)
    assert model.version == 1 and tables(tmp_path / "m") == tables(sample_model)


def test_half_a_surrogate_pair_does_not_cost_its_document(tmp_path):
    titlecore.train(tmp_path, [*records(30, 0), "《紅樓夢》\ud800"])
    assert Store(tmp_path).version().documents == 31


def test_a_table_is_not_taken_for_the_names_of_its_columns(tmp_path):
    frame = pandas.DataFrame(records(3, 0))
    for call in (titlecore.load().tag_many, lambda each: titlecore.train(tmp_path, each)):
        with pytest.raises(UsageError, match="not a table"):
            call(frame)
    with pytest.raises(UsageError, match="not one dict"):
        titlecore.train(tmp_path, {"text": TEXT})


def test_a_path_is_not_taken_for_documents(tmp_path):
    with pytest.raises(UsageError, match=r"titlecore.read\('a.jsonl'\)"):
        titlecore.train(tmp_path, "a.jsonl")


def test_the_reader_never_passes_over_a_bad_record_in_silence(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"story": "a"}\n{"story\n{"story": "b"}\n')
    with pytest.raises(TitlecoreError, match="a.jsonl has a bad record at 15"):
        list(titlecore.read(tmp_path, text_field="story"))
    rejects = []
    documents = titlecore.read(tmp_path, text_field="story", on_reject=rejects.append)
    assert [each.text for each in documents] == ["a", "b"]
    assert [each["record"] for each in rejects] == ['{"story']
    with pytest.raises(UsageError, match="gone"):
        titlecore.read(tmp_path / "gone")


def test_a_pickled_model_keeps_its_version(tmp_path):
    first = titlecore.train(tmp_path, records(8, 0))
    assert titlecore.train(tmp_path, records(8, 1)).version == 2
    for model in (first, titlecore.load()):
        copy = pickle.loads(pickle.dumps(model))
        assert copy.version == model.version and copy.tag(TEXT) == model.tag(TEXT) != []


def test_a_model_takes_a_document_or_a_title():
    model = titlecore.load()
    found = model.tag(TEXT, title="重讀《西遊記》")
    assert [(each["field"], each["text"]) for each in found] == [("title", "西遊記"), ("text", "紅樓夢")]
    assert model.tag(Document("1", "重讀《西遊記》", TEXT)) == found
    assert model.headline(Document("1", None, TEXT)) == model.headline(TEXT)


@pytest.mark.parametrize("kind", [object, "string"])
def test_a_missing_text_gives_an_empty_result(kind):
    model, texts = titlecore.load(), pandas.Series([None, float("nan"), TEXT], dtype=kind)
    assert list(map(len, model.tag_many(texts))) == [0, 0, 1]
    assert [bool(each["headline"]) for each in texts.map(model.headline)] == [False, False, True]
    with pytest.raises(TypeError, match="not int"):
        model.tag(42)


def test_a_misspelt_option_is_a_usage_error():
    with pytest.raises(UsageError, match="did you mean 'threshold'"):
        titlecore.load().tag(TEXT, treshold=0.3)
    with pytest.raises(UsageError, match="the options are method, words"):
        titlecore.load().headline(TEXT, zzz=1)


def test_spacy_finds_the_component_and_stores_its_titles(tmp_path):
    nlp = spacy.blank("zh")
    nlp.add_pipe("titlecore", config={"options": {"never": ["西遊記"]}})
    nlp.to_disk(tmp_path)
    docs = list(spacy.load(tmp_path).pipe([TEXT, "", "《西遊記》"]))
    assert [[span.text for span in doc.spans["titles"]] for doc in docs] == [["紅樓夢"], [], []]
    restored = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp(TEXT).to_bytes())
    assert restored.spans["titles"].attrs["titles"][0]["start"] == 3
