"""Which language tags a document, and what is particular to Japanese."""

import unicodedata

import pytest

import titlecore
from titlecore.counts.tally import Tally
from titlecore.model.loaded import Scorers
from titlecore.records import Document
from titlecore.starter import load_starter
from titlecore.tagging import statistics
from titlecore.tagging.file_language import FileLanguage
from titlecore.tagging.languages import LANGUAGES
from titlecore.tagging.learned import weak_labels
from titlecore.tagging.learned.features import CUE_GROUPS
from titlecore.tagging.learned.gazetteer import Gazetteer
from titlecore.tagging.options import TagOptions
from titlecore.tagging.routing import route
from titlecore.tagging.segmenters import installed
from titlecore.text.batch import Batch
from titlecore.text.codes import gather
from titlecore.text.keys import string_keys
from titlecore.text.segmenter import default_segmenter
from titlecore.works.kinds import KINDS

NESTED = "祖母は「先生に『明日は晴れる』と教わった」と話した。"
SOURCES = "映画『霧の港』が公開された。『新作映画が大ヒット』。港町新聞、2016年7月20日。"


def titles(text, **options):
    found = titlecore.load().tag(text, **options)
    assert all(text[each["start"] : each["end"]] == each["text"] for each in found)
    return [each["text"] for each in found]


@pytest.mark.parametrize(
    ("text", "stated", "code"),
    [
        ("『源氏物語』を読む", None, "ja"),
        ("村上春樹『ノルウェイの森』", None, "ja"),
        ("日本銀行総裁、辞任へ", None, "ja"),
        ("『Harry Potter and the Philosopher's Stone』を読む", None, "ja"),
        ("鄧小平は深圳を訪れ、改革を進めると述べた。", None, "ja"),
        ("新海誠的《君の名は。》上映", None, "zh"),
        ("我最喜歡宇多田ヒカル", None, "zh"),
        ("我喜欢となりのトトロ", None, "zh"),
        ("「ありがとうございました」是謝謝的意思。", None, "zh"),
        ("『好好先生』即『老好人』。", None, "zh"),
        ("He read 《紅樓夢》 on the long train journey to the coast.", None, "zh"),
        ("夏目漱石『吾輩は猫である』岩波書店，1990年，12頁。", None, "ja"),
        ("川端康成『伊豆の踊子』新潮社、1950年。", None, "ja"),
        ("他最喜歡的是『進撃の巨人』。", None, "zh"),
        ("電影《活着》上映。", "zh-TW", "zh"),
        ("映画羅生門公開", "ja-JP", "ja"),
        ("『源氏物語』を読む", "zh", "zh"),
        ("電影《活着》上映。", "en", "zh"),
        ("『源氏物語』を読む", "en", "ja"),
        ("電影《活着》上映。", "vi", "vi"),
        ("오랜만에 《東京物語》 영화를 다시 보았습니다.", None, "ko"),
        ("A plain sentence.", None, ""),
    ],
)
@pytest.mark.kernels
def test_a_documents_language(text, stated, code):
    batch = Batch([Document("", None, text, stated)], default_segmenter())
    assert route(batch)[0] == [code]
    if not stated:  # As `ingest` would state it.
        assert route(Batch([Document("", None, text, batch.languages[0])], batch.segmenter))[0] == [code]


def test_a_mixed_batch_gives_each_document_its_own_result():
    texts = [
        "小説『こころ』を読む。",
        "電影《活着》上映。",
        "Plain.",
        "영화 《東京物語》를 다시 보았습니다.",
        SOURCES,
    ]
    scorers, documents = Scorers(), [Document("", None, text) for text in texts]
    tagger = scorers.tagger(TagOptions())
    together = tagger.tag(scorers.batch(documents))
    assert together == [tagger.tag(scorers.batch([each]))[0] for each in documents]
    assert together[2:4] == ["no Chinese text", "no tagger for the language ko"]
    assert tagger.explain(texts[3])["reason"] == together[3]


@pytest.mark.parametrize("method", ["rules", "bayes", "learned"])
def test_marks_that_hold_no_title(method):
    assert titles(NESTED, method=method) == []
    assert [each for each in titles(SOURCES, method=method) if each != "港町新聞"] == ["霧の港"]


@pytest.mark.parametrize("method", ["rules", "bayes", "learned"])
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("今年の話題作は映画『羅生門』。公開は1950年8月26日。", ["羅生門"]),
        ("代表作は『雪国』と言われている。好きな映画は『七人の侍』と答えた。", ["雪国", "七人の侍"]),
        ("監督は『もう一度やりたい』と語った。", []),
        ("彼はその本《ほん》を読んだ。小説《しょうせつ》を書いた。", []),
        ("以下を参照。『源氏物語』。港町通信、2016年7月20日。", []),
    ],
)
def test_the_rules_of_dialogue(text, wanted, method):
    assert [each for each in titles(text, method=method) if each != "港町通信"] == wanted


def test_neither_a_nested_quotation_nor_a_source_teaches_a_title():
    documents, tally = [Document("", None, text) for text in (NESTED, SOURCES)], Tally()
    statistics.count_text(Batch(documents, default_segmenter()), tally)
    keys, subs, _ = tally.statistics["tag-ja/strings"].rows().T
    assert keys[subs == statistics.IN_MARKS].tolist() == string_keys(["霧の港"]).tolist()
    tables, learned, _ = load_starter("ja")
    tagged = weak_labels.by_marks(documents, installed("ja"), Gazetteer(tables, learned), learned)
    assert [each.text[slice(*span)] for each in tagged for span in each.titles()] == ["霧の港", "港町新聞"]


def test_the_starter_finds_marked_quoted_and_unmarked_titles_with_their_kinds():
    text = (
        "山陰新報によると、小説『霧の港』を原作とする映画「港の灯」が公開される。監督は「楽しみだ」と述べた。"
    )
    found = [(each["text"], each["evidence"], each["kind"]) for each in titlecore.load().tag(text)]
    assert found == [
        ("山陰新報", "unmarked", "periodical"),
        ("霧の港", "marks", "book"),
        ("港の灯", "quotes", "film"),
    ]
    assert titles("監督は「小説『霧の港』を読んで決めた」と述べた。") == ["霧の港"]


def test_a_foreign_name_is_tied_to_its_title():
    first, second = titlecore.load().tag("映画『霧の港』（原題：Foggy Harbour）が公開された。")
    assert (second["text"], second["same_as"], second["kind"]) == ("Foggy Harbour", first["text"], "film")


@pytest.mark.parametrize("written", [unicodedata.normalize("NFD", "ガラスの國"), "ｶﾞﾗｽの国", "ガラスの國"])
def test_decomposed_half_width_and_old_forms_are_one_title(written):
    assert titles(f"昨日は{written}の話をした。", always=["ガラスの国"], method="rules") == [written]


def test_words_come_from_the_dictionary():
    segmenter = installed("ja")
    folded = segmenter.fold(["彼女は図書館で小説を読んだ"])
    tokens = segmenter.tokens(folded)
    assert gather(folded.codes, tokens.starts, tokens.ends).decode()[:2] == ["彼女", "は"]
    assert {"小説", "を", "読ん"} < set(gather(folded.codes, tokens.starts, tokens.ends).decode())


@pytest.mark.parametrize(
    ("names", "languages"),
    [
        (["こころ", "羅生門", "吾輩は猫である", "围城"], ["ja", "ja", "ja", None]),
        (["围城", "羅生門", "君の名は", "臺北人"], [None] * 4),
    ],
)
def test_a_catalogues_language_is_that_of_its_file(names, languages):
    records = [Document("", name, "") for name in names]
    assert [each.language for each in FileLanguage(lambda: records).given_to(records)] == languages


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_a_profile_has_what_the_tagger_relies_on(language):
    relied_on = {
        "show",
        "agency",
        "periodical",
        "law",
        *(name for each in CUE_GROUPS.values() for name in each),
    }
    assert relied_on <= language.cue_words.keys()
    lists = vars(language.kinds).values()
    assert {kind for each in lists for kinds in each for kind in kinds.split()} <= set(KINDS)
    marks = "".join(language.marks.titles[:1] + language.marks.quotations[:1])
    folded = marks + "".join(vars(language.characters).values())
    assert installed(language.code).fold([folded]).decode() == [folded]
