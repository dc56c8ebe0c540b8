"""The real encoder with the shipped adapter, and a tiny one for what needs no knowledge."""

import json
import os
import shutil

import apache_beam as beam
import pytest
from apache_beam.ml.inference.base import RunInference
from apache_beam.testing.util import assert_that, equal_to

import titlecore
from tests.corpora import SAMPLE, read_lines, results, run_json, tables, write_lines
from titlecore import starter
from titlecore.tagging.learned import crf
from transforms import ModelHandler

pytestmark = pytest.mark.neural
torch = pytest.importorskip("torch", reason="needs the extra `neural`")

import transformers  # noqa: E402

from titlecore.tagging.neural import inference, quantised  # noqa: E402
from titlecore.tagging.neural.adapter import shipped_adapter  # noqa: E402

QUESTION = "北方的空地是哪一年得獎的？"
TEXTS = [each["text"] for each in read_lines(SAMPLE / "gold.jsonl")]


@pytest.fixture(scope="module")
def model():
    return titlecore.load()


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    characters = sorted(set((SAMPLE / "summaries.jsonl").read_text("utf-8")) - set(" \n"))
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return folder


def names(titles):
    return [each["text"] for each in titles]


def test_it_finds_what_the_learned_method_misses(model):
    [title] = model.tag(QUESTION, method="neural")
    assert title["text"] == "北方的空地"
    assert title["text"] not in names(model.tag(QUESTION))
    assert model.tag("我媽最近迷上了人生若如初見", method="neural")[0]["kind"] == "tv"
    assert model.tag("北方的冬天有多冷？", method="neural") == []
    assert os.path.getsize(starter.ADAPTER_PATH) <= 15_000_000


def test_a_result_depends_neither_on_its_batch_nor_on_the_script(model):
    options = {"method": "neural", "least_doubt": 0, "threshold": 0.01}
    texts = [*TEXTS, *(f"請播放{name}。" for name in ("小蘋果", "小苹果", "月半彎", "夜來香"))]
    together = model.tag_many(texts, **options)
    assert together == [model.tag(text, **options) for text in texts]
    assert [each["score"] for each in together[-4]] == [each["score"] for each in together[-3]] != []


@pytest.mark.parametrize("before", ["😀𠮷\ud800 [SEP] İﬁ e\u0301\x00，", "今天天氣很好我們去公園散步，" * 30])
def test_offsets_hold_for_any_characters_and_in_a_long_sentence(model, before):
    text = f"{before}昨晚重看了電影霸王別姬還是很感動"
    title = model.tag(text, method="neural", least_doubt=0)[-1]
    assert text[title["start"] : title["end"]] == title["text"] == "霸王別姬"


def test_windows_cover_each_token_once_with_context():
    for size in range(700):
        found = inference.windows(0, size)
        assert [i for each in found for i in range(each.first, each.last)] == list(range(size))
        for _, start, end, first, last in found:
            assert 0 <= start <= first < last <= end <= min(size, start + inference.WINDOW)
            assert (
                min(first - start if start else 99, end - last if end < size else 99)
                >= inference.OVERLAP // 2 - 1
            )


@pytest.mark.skipif(not quantised.is_available(), reason="this processor uses float32")
def test_quantised_layers_are_close_to_float32():
    torch.manual_seed(0)
    linear, inputs = (
        torch.nn.Linear(96, 64),
        torch.randn(3, 5, 96) * torch.tensor([1e-3, 1, 50])[:, None, None],
    )
    wanted, found = linear(inputs).detach(), quantised.QuantisedLinear(linear)(inputs)
    assert ((found - wanted).norm(dim=2) / wanted.norm(dim=2)).max() < 0.03


def test_a_process_holds_one_copy_of_the_weights(model):
    model.tag(QUESTION, method="neural")
    titlecore.load().tag(QUESTION, method="neural", threshold=0.3)
    adapter = shipped_adapter()
    assert list(inference._loaded.values()) == [inference.loaded(adapter.encoder, adapter)]


def test_run_inference(model):
    with beam.Pipeline("FnApiRunner") as pipeline:
        rows = pipeline | beam.Create([QUESTION]) | RunInference(ModelHandler(method="neural"))
        wanted = [model.tag(QUESTION, method="neural")]
        assert_that(rows | beam.Map(lambda each: each.inference["titles"]), equal_to(wanted))


def test_a_job_resumes_and_reports(cli, model, tmp_path):
    folder, flags = tmp_path / "in", ("--method", "neural", "-o", tmp_path / "tags", "--workers", "2")
    write_lines(folder / "a.jsonl", [{"id": "a", "text": QUESTION}])
    shutil.copy(SAMPLE / "japanese.jsonl", folder)
    cli("tag", folder, *flags)
    write_lines(folder / "b.jsonl", [{"id": "b", "text": TEXTS[1]}])
    cli("tag", folder, *flags)
    found = results(tmp_path / "tags")
    assert [found[id]["titles"] for id in "ab"] == model.tag_many([QUESTION, TEXTS[1]], method="neural")
    assert "こころ" in names(found["ja-1"]["titles"]) and run_json(tmp_path / "tags")["stale"]["parts"] == 0
    cli("report", tmp_path / "tags", "-o", tmp_path / "report.html")
    assert "neural" in (tmp_path / "report.html").read_text("utf-8")
    assert "the encoder's reading" in cli("explain", "tag", QUESTION, "--method", "neural").out
    assert (
        json.loads(cli("evaluate", "tag", SAMPLE / "gold.jsonl", "--method=neural", "--json").out)["f1"] > 0.8
    )


def test_tuning_moves_the_shipped_adapter_towards_the_labels(tmp_path):
    """These labels take appliances for titles."""
    products = [
        f"{brand}{thing}" for brand in ("晨光", "遠山", "星海", "青松") for thing in ("電鍋", "平板", "冰箱")
    ]
    verbs = ("有人用過", "店裡還有", "值得入手", "你們修理", "今天會到貨", "有賣", "能退", "推薦")
    rows = [
        {"text": f"{verb}{name}嗎", "titles": [[len(verb), len(verb) + 4]]}
        for name in products
        for verb in verbs
    ]
    labelled = write_lines(tmp_path / "labelled.jsonl", rows)
    tuned = titlecore.train(
        tmp_path / "model", ["今天天氣很好。"], labelled=labelled, neural=True, neural_minutes=2
    )
    shipped = shipped_adapter()

    def odds(adapter):
        [logits] = inference.loaded(shipped.encoder, adapter).read(["有人用过白云烤箱吗"])[1]
        return logits[4, crf.BEGIN] + logits[7, crf.END]

    assert odds(shipped.stored(tuned._scorers._parts["tagging-neural"])) > odds(shipped) + 0.5


def test_another_encoder_is_tuned_from_nothing_and_stored(cli, tiny, tmp_path):
    model = tmp_path / "model"
    train = ("train", SAMPLE / "summaries.jsonl", "--model", model, "--no-starter")
    tuning = ("--neural", "--encoder", tiny, "--neural-minutes", "0.05")
    cli(*train, *tuning)
    facts = json.loads(cli("inspect", model, "--json").out)
    assert facts["tagging-neural"]["tokens_tuned_on"] > 0 and facts["inherited_terms"] == []
    assert "nothing has changed" in cli(*train, *tuning).err
    assert (
        "霧港燈塔"
        in cli(
            "tag", "--text", "電影《霧港燈塔》上映。", "--model", model, "--method=neural", "--least-doubt=0"
        ).out
    )
    cli("count", SAMPLE / "new.jsonl", "--model", model)
    assert "tagging-neural" in tables(model)
    assert "is dropped" in cli(*train).err and "tagging-neural" not in tables(model)


def test_tuning_needs_titles_and_the_adapters_own_encoder(cli, tiny, tmp_path):
    train = (
        "train",
        write_lines(tmp_path / "a.jsonl", [{"text": "今天天氣很好。"}]),
        "--model",
        tmp_path / "model",
    )
    assert "other weights" in cli(*train, "--neural", "--encoder", tiny, status=2).err
    assert not (tmp_path / "model").exists()
    with pytest.raises(titlecore.UsageError, match="nothing to tune on"):
        titlecore.train(tmp_path / "model", ["今天天氣很好。"], neural=True)


def test_a_title_may_start_or_end_with_a_character_that_the_tokenizer_drops(model):
    text = "他最近在追繁花，还读了《\ufffd楼梦》和《三体\ue000》。"
    assert names(model.tag(text, method="neural", least_doubt=0))[-2:] == ["\ufffd楼梦", "三体\ue000"]


def test_the_wrong_encoder_is_refused(cli, tiny, tmp_path):
    tag = ("tag", "--text", QUESTION, "--method", "neural", "--encoder")
    assert "other weights" in cli(*tag, tiny, status=2).err
    pickled = shutil.copytree(tiny, tmp_path / "pickled", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save({}, pickled / "pytorch_model.bin")
    assert "no weights in safetensors" in cli(*tag, pickled, status=2).err
    assert "is no folder" in cli(*tag, tmp_path / "missing", status=2).err


@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("genres/questions", 0.825),
        ("genres/requests", 0.75),
        ("genres/mixed", 0.885),
        ("labelled/newswire", 0.9),
    ],
)
def test_accuracy(cli, shared_data, name, least):
    found = cli("evaluate", "tag", shared_data / f"zh/{name}-dev.jsonl", "--method", "neural", "--json")
    assert json.loads(found.out)["f1"] >= least
