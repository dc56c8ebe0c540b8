import io
import re

import jieba
import pytest

from tests.results_fixture import titlecore
from titlecore.exports import jieba_dictionary


@pytest.fixture
def tokenizer(tmp_path):
    made = jieba.Tokenizer()
    made.tmp_dir = str(tmp_path)
    return made


def test_jieba_keeps_a_models_titles_whole_in_both_scripts(counted, tokenizer, tmp_path):
    assert titlecore("export", "lexicon", "--model", counted, "-o", tmp_path / "titles.txt") == 0
    titles = ["雨季的郵差", "雨季的邮差", "紙鳶之城", "纸鸢之城"]
    assert not any(title in tokenizer.lcut(f"我看了{title}以後") for title in titles)
    tokenizer.load_userdict(io.BytesIO((tmp_path / "titles.txt").read_bytes()))
    assert all(title in tokenizer.lcut(f"我看了{title}以後") for title in titles)


def test_titles_with_digits_spaces_and_common_words(tokenizer, monkeypatch):
    plain, broken = (
        ["他的", "我的家", "我的家2", "2046", "第7号月台"],
        ["Apollo 13", "Blue moon", "你好，春天"],
    )
    stream = io.BytesIO()
    _, cut = jieba_dictionary.write([(title, 1) for title in plain + broken], stream)
    assert cut == len(broken)
    tokenizer.load_userdict(io.BytesIO(stream.getvalue()))
    assert all(tokenizer.user_word_tag_tab[title] == "nz" for title in plain + broken)
    assert all(title in tokenizer.lcut(f"昨天看{title}很感动") for title in plain)
    monkeypatch.setattr(jieba, "re_han_default", re.compile("(.+)"))  # As the command advises.
    assert all(title in tokenizer.lcut(f"昨天看{title}很感动") for title in plain + broken)
