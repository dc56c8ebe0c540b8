import orjson
import pytest

from titlecore.model.loaded import Scorers
from titlecore.records import Document
from titlecore.results.parts import write_part
from titlecore.results.rows import RowMaker
from titlecore.storage import LOCAL
from titlecore.tagging.options import TagOptions


@pytest.mark.parametrize("source", ['a "b"%s\n.jsonl', "not-utf-8-\udcff"])
def test_rows_are_written_as_their_dicts_would_be(tmp_path, source):
    texts = ["他讀了《紅樓夢》和《燈塔》。", "No Chinese.", "沒有書名。"]
    documents = [Document(f'"{i}\\', None, text, None, source if i else "c") for i, text in enumerate(texts)]
    rows = RowMaker("tag", TagOptions(method="rules")).bare_rows(documents, Scorers())
    written = []
    for given in (rows, list(rows)):
        with write_part(str(path := tmp_path / "a.jsonl"), {}, LOCAL) as writer:
            writer.write(given)
        written.append(path.read_bytes())
    assert written[0] == written[1] and orjson.loads(written[0].splitlines()[0]) == rows[0]
    assert [(len(row["titles"]), "reason" in row) for row in rows] == [(2, False), (0, True), (0, False)]
