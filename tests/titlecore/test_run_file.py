import json

import pytest

from titlecore import run_file
from titlecore.storage import LOCAL

FILES = [{"path": path, "fields": {"path": "x"}} for path in ('a "b"\n', "書", "not \udcff UTF-8")]


@pytest.mark.parametrize("files", [FILES, []])
def test_a_record_that_is_written_in_pieces_is_the_same_json(tmp_path, files):
    whole, told, path = run_file.GrowingList(), run_file.GrowingList(depth=2), tmp_path / "run.json"
    for piece in (files[:1], [], files[1:]):
        whole.extend(piece)
        told.extend([each["path"] for each in piece])
    run_file.write(str(path), {"files": whole.whole, "changes": {"new": told.whole}, "none": {}}, LOCAL)
    expected = {"changes": {"new": [each["path"] for each in files]}, "none": {}, "files": files}
    text = json.dumps(expected, indent=2, ensure_ascii=False) + "\n"
    assert path.read_bytes() == text.encode(errors="backslashreplace")


def test_the_other_fields_are_read_without_the_files(tmp_path):
    run_file.write(path := str(tmp_path / "run.json"), {"files": FILES, "splits": [1]}, LOCAL)
    with open(path, "ab") as stream:
        stream.write(b"no JSON")
    assert run_file.field(path, "splits", LOCAL) == [1]


@pytest.mark.parametrize("indent", [2, None])
def test_a_record_in_another_layout_is_read_too(tmp_path, indent):
    path = tmp_path / "run.json"
    path.write_text(json.dumps({"files": FILES, "splits": [{"path": "no input"}]}, indent=indent))
    assert run_file.field(str(path), "splits", LOCAL) == [{"path": "no input"}]
    assert list(run_file.input_paths(str(path), LOCAL)) == [each["path"] for each in FILES]
