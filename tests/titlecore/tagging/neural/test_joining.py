"""The neural method without PyTorch: an encoder that knows a list of titles stands in for the real one."""

import importlib.util
import math
from random import Random

import numpy as np
import pytest

from titlecore.records import Document
from titlecore.starter import load_starter
from titlecore.tagging.learned import crf
from titlecore.tagging.learned.tagged_text import TaggedText
from titlecore.tagging.neural import examples
from titlecore.tagging.neural import tagger as neural
from titlecore.tagging.neural.adapter import TAGS
from titlecore.tagging.neural.tokens import Tokenized
from titlecore.tagging.options import TagOptions
from titlecore.tagging.tagger import Tagger
from titlecore.tagging.taggers import Taggers
from titlecore.text.segmenter import default_segmenter
from titlecore.works.kinds import KINDS

TITLE = "明天的天气"


@pytest.fixture
def asked(monkeypatch):
    """The sentences that the encoder was given. Its tokens are the characters that are no spaces."""
    given = []

    def read(texts):
        given.extend(texts)
        places = [np.array([i for i, each in enumerate(text) if not each.isspace()]) for text in texts]
        return [Tokenized(at, at, at + 1) for at in places], [logits("".join(each.split())) for each in texts]

    def logits(text):
        rows = np.zeros((len(text), TAGS + len(KINDS)), np.float32)
        rows[:, :TAGS], rows[:, TAGS + KINDS.index("game")] = -12, 9
        if (start := text.find(TITLE)) >= 0:
            rows[start + np.arange(5), [crf.BEGIN, *[crf.MIDDLE] * 3, crf.END]] = 12
        return rows

    monkeypatch.setattr(neural, "_encoder", lambda *_: read)
    return given


def tagger(**options):
    tables, learned, _ = load_starter()
    return Taggers.of(
        Tagger(tables, learned, default_segmenter(), TagOptions(**{"method": "neural"} | options))
    )


def tag(texts, **options):
    own = tagger(**options)
    return own.tag(own.batch([Document("", None, text) for text in texts]))


def test_the_encoder_proposes_a_title_and_gives_its_kind(asked):
    text = "😀 <b>𠮷</b> 有人知道明天的天氣嗎"
    assert tag([text], method="learned") == [[]]
    [[title]] = tag([text])
    assert (text[title["start"] : title["end"]], title["kind"]) == ("明天的天氣", "game")


def test_it_reads_only_the_sentences_in_doubt(asked):
    sure = "市政府昨天上午召開會議，討論明年度的預算分配，會議在中午以前結束。"
    unsure = "他說最近一直在聽遠方的燈和海邊的風，也許哪一天會再去看一看那部戲。"
    tag([f"{sure}{unsure}\n\n{sure}"])
    assert [text[:3] for text in asked] == ["他说最"]
    assert tag([sure * 3], least_doubt=99) == tag([sure * 3], method="learned") and len(asked) == 1
    tag([f"{sure}{unsure}\n\n{sure}"], least_doubt=0)
    assert len(asked) == 4


def test_the_explanation_adds_up_and_costs_no_second_reading(asked):
    [span] = [each for each in tagger().explain("有人知道明天的天氣嗎")["spans"] if each["taken"]]
    weights = {name: weight for name, _, weight in span["weights"]}
    assert weights[neural.ENCODER] > 1 and neural.ENCODER in dict(span["kind_weights"]) and len(asked) == 1
    assert span["score"] == pytest.approx(1 / (1 + math.exp(-sum(weights.values()))), abs=1e-3)


@pytest.mark.kernels
def test_results_are_exact_and_independent_of_the_batch(asked, noise):
    documents, own = noise(4, 60), tagger(least_doubt=0, threshold=0.01)
    together = own.tag(own.batch(documents))
    assert together == [own.tag(own.batch([each]))[0] for each in documents]
    assert sum(len(each) for each in together if isinstance(each, list)) > 20


@pytest.mark.parametrize("command", [["tag", "--text", "你好", "--method=neural"], ["train", "--neural"]])
def test_without_the_extra_one_message_says_what_to_install(cli, monkeypatch, tmp_path, command):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "torch" else find(name))
    inputs = [__file__, "--model", tmp_path / "model"] if command[0] == "train" else []
    [line] = cli(*command, *inputs, status=2).err.splitlines()
    assert 'pip install ".[neural]"' in line and not (tmp_path / "model/versions").exists()


def test_rewritten_examples_keep_their_titles_and_kinds():
    tagged = TaggedText("她讀《山城》，也聽《海風》。", "OOOBEOOOOOBEOO", False, 0)
    pool = examples.Pool([examples.Example(tagged, {"山城": 0, "海風": 3})], 1)
    names = [examples.Example(TaggedText("霧港來信", "BMME", False, 0), {"霧港來信": 0})]
    stream = examples.stream([pool], names, Random(0))
    shown = [next(stream) for _ in range(200)]
    titles = {(each.tagged.text[start:end], kind) for each in shown for start, end, kind in each.titles()}
    assert titles == {("山城", 0), ("霧港來信", 0), ("海風", 3)}
    assert 120 < sum("《" not in each.tagged.text for each in shown) < 200
