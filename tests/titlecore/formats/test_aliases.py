import pytest

from titlecore.formats.aliases import aliases
from titlecore.records import Document


@pytest.mark.parametrize(
    ("meta", "names"),
    [
        ({"aliases": "甲乙 | 10,000 BC"}, ["甲乙", "10,000 BC"]),
        ({"又名": "甲乙/丙，丁 / Face/Off；戊"}, ["甲乙", "丙，丁", "Face/Off", "戊"]),
        ({"Original Title": "Fog", "別名": ["甲/乙", None, 3]}, ["Fog", "甲/乙"]),
        ({"aka": None, "aliases": 3, "作者": "某人"}, []),
        ({"又名": "霧城(港) / 山城（台）、霧2/霧續集"}, ["霧城", "山城", "霧2", "霧續集"]),
        ({"aka": '["甲/乙", "Fog"]', "又名": "暂无 | N/A | -"}, ["甲/乙", "Fog"]),
        (None, []),
    ],
)
def test_the_names_of_a_record(meta, names):
    assert [name.strip() for name in aliases(Document("", "霧", "", meta=meta))] == names
