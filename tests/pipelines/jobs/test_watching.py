import contextlib
import subprocess
import sys
import time
from unittest.mock import Mock

import pytest

from pipelines.jobs import watching as watcher
from pipelines.jobs.watching import Arrivals
from tests.corpora import COMMAND, records, results, run_json, stamps, write_lines
from titlecore.model.store import Store
from titlecore.storage import LOCAL


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open for writing")
def test_a_file_is_whole_once_it_is_still_and_closed(tmp_path):
    arrivals, path = Arrivals(settle=2), tmp_path / "a"

    def is_whole(now):
        return bool(arrivals.whole([LOCAL.info(str(path))], now))

    with path.open("wb", buffering=0) as stream:
        assert [is_whole(0), is_whole(5)] == [False, False]
        stream.write(b"more")
    assert [is_whole(6), is_whole(7), is_whole(8)] == [False, False, True]


@pytest.mark.parametrize(("inbox", "seconds"), [("inbox", 0.5), ("s3://corpora/inbox", 10)])
def test_an_object_store_is_listed_less_often_than_the_disk(inbox, seconds, cli, tmp_path, monkeypatch):
    stop = Mock(**{"is_set.side_effect": [False, False, True]})
    monkeypatch.setattr(watcher, "_stopped_by_sigterm", lambda: contextlib.nullcontext(stop))
    monkeypatch.setattr(watcher, "list_inputs", lambda *_, **__: [])
    cli("ingest", inbox, "-o", tmp_path / "out", "--watch")
    assert [call.args for call in stop.wait.call_args_list] == [(seconds,)] * 2


@contextlib.contextmanager
def watching(*arguments):
    """Yields a function that waits for a condition. The command must end well on SIGTERM."""
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments), "--watch", "--settle=0.2", "--interval=0", "-q"]
    ) as process:

        def wait(condition):
            for _ in range(3000):
                with contextlib.suppress(FileNotFoundError):
                    if condition():
                        return
                assert process.poll() is None
                time.sleep(0.1)
            pytest.fail("nothing came of the file")

        try:
            yield wait
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.slow
def test_watchers_follow_a_folder_and_the_model_and_carry_on_after_a_restart(tmp_path):
    corpus, inbox, model, out = (tmp_path / name for name in ("corpus", "inbox", "model", "out"))
    corpus.mkdir()
    inbox.mkdir()

    def tagged(count):
        return lambda: run_json(out)["counters"]["documents"] == count

    with watching("count", corpus, "--model", model) as counted:
        write_lines(corpus / "1.jsonl", records(30, 1))
        counted(lambda: Store(model).numbers() == [1])
        with watching("tag", inbox, "--model", model, "-o", out) as wait:
            whole = write_lines(tmp_path / "whole.jsonl", records(7, 2)).read_bytes()
            with (inbox / "slow.jsonl").open("wb", buffering=0) as slow:
                slow.write(whole[:900])
                write_lines(inbox / "a.jsonl", records(5, 1))
                wait(tagged(5))
                write_lines(corpus / "2.jsonl", records(30, 2))
                counted(lambda: Store(model).numbers() == [1, 2])
                slow.write(whole[900:])
            wait(tagged(12))
    before = stamps(out)
    write_lines(inbox / "b.jsonl", records(3, 3))
    with watching("tag", inbox, "--model", model, "-o", out) as wait:
        wait(tagged(15))
    assert len(results(out)) == 15 and before.items() <= stamps(out).items()
    assert [each["model_version"] for each in run_json(out)["splits"]] == [1, 2, 2]
