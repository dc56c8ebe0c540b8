import subprocess
import sys

import pytest

import titlecore
from tests.corpora import SAMPLE, read_lines, rows


def test_the_api_gives_the_rows_of_the_jobs(cli, sample_model, tmp_path):
    model, texts = titlecore.load(sample_model), [each["text"] for each in read_lines(SAMPLE / "new.jsonl")]
    cli("headline", SAMPLE / "new.jsonl", "--model", sample_model, "-o", tmp_path)
    assert [model.headline(text)["headline"] for text in texts] == [row["headline"] for row in rows(tmp_path)]
    assert model.tag_many(texts) == [model.tag(text) for text in texts]
    assert isinstance(model, titlecore.Model) and model.version == 1


def test_options_are_keywords(sample_model):
    model, text = titlecore.load(sample_model), "他讀了《紅樓夢》和海邊的信。"
    assert [title["text"] for title in model.tag(text, always=["海边的信"], never="红楼梦")] == ["海邊的信"]
    assert model.tag("no Chinese") == []
    assert len(model.headline("Ferry fares will rise in May, the harbour board said.", words=2)["words"]) == 2
    with pytest.raises(titlecore.UsageError, match="choose from"):
        model.tag(text, method="other")
    with pytest.raises(TypeError, match="not one string"):
        model.tag_many(text)


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(titlecore.UsageError, match=f"no model at {tmp_path}"):
        titlecore.load(tmp_path)


def test_the_starter_model_and_quick_looks_work_without_beam():
    code = (
        "import sys, titlecore, pipelines.cli\n"
        "assert 'numba' not in sys.modules\n"
        "assert titlecore.load().tag('他讀了《紅樓夢》。')[0]['start'] == 4\n"
        "assert pipelines.cli.main(['headline', '--text', 'Ferry fares will rise in May.']) == 0\n"
        "assert 'apache_beam' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
