import os

import pytest

from tests.results_fixture import titlecore
from titlecore.demo import SAMPLE
from titlecore.errors import UsageError
from titlecore.exports.destination import checked


@pytest.mark.parametrize("command", ["export csv", "export bio", "export label-studio", "report"])
def test_nothing_that_a_job_read_or_wrote_is_overwritten(job, tmp_path, command):
    tags, source = job("tag", [{"text": "讀《紅樓夢》"}]), tmp_path / "tag.jsonl"
    (tmp_path / "link").symlink_to(source)
    os.link(source, tmp_path / "twin")
    for path in [source, tmp_path / "link", tmp_path / "twin", tags / "run.json", *tags.glob("part-*")]:
        before = path.read_bytes()
        assert titlecore(*command.split(), tags, "-o", path) == 2
        assert path.read_bytes() == before
    assert titlecore(*command.split(), tags, "-o", tags) == 2
    assert titlecore(*command.split(), tags, "-o", tags / "mine.out") == 0


def test_a_models_files_are_not_overwritten(counted):
    assert titlecore("export", "lexicon", counted, "-o", counted / "versions" / "000002.json") == 2
    assert not (counted / "versions" / "000002.json").exists()


def test_the_labelling_config_does_not_overwrite_an_input(job, tmp_path):
    source = tmp_path / "news.config.xml"
    source.write_bytes((SAMPLE / "new.jsonl").read_bytes())
    assert titlecore("export", "label-studio", job("tag", source), "-o", tmp_path / "news.json") == 2
    assert source.read_bytes() == (SAMPLE / "new.jsonl").read_bytes()


def test_only_a_regular_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UsageError, match="regular file"):
        checked(str(tmp_path / "pipe"), [], [])
