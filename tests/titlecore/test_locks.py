import errno
import fcntl
import os

import pytest

from tests.corpora import records, write_lines
from titlecore import locks
from titlecore.model.store import Store
from titlecore.storage import LOCAL


@pytest.fixture
def like_nfs(monkeypatch):
    """As flock(2) describes it: an exclusive lock needs a file that is open for writing."""
    flock = fcntl.flock

    def checked(stream, operation):
        if operation & fcntl.LOCK_EX and fcntl.fcntl(stream, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, os.strerror(errno.EBADF))
        flock(stream, operation)

    monkeypatch.setattr(fcntl, "flock", checked)


def test_a_file_is_deleted_only_when_it_is_not_in_use(tmp_path, like_nfs):
    path = write_lines(tmp_path / "a", [{}])
    with locks.in_use(str(path)):
        locks.delete_unless_in_use(str(path), LOCAL)
        assert path.exists()
    locks.delete_unless_in_use(str(path), LOCAL)
    assert not path.exists()


def test_a_version_that_is_pruned_before_it_is_locked_gives_way_to_the_next(cli, tmp_path, monkeypatch):
    store, flock = Store(tmp_path / "m"), fcntl.flock
    cli("count", write_lines(tmp_path / "a.jsonl", records(10, 1)), "--model", store.folder)

    def late(stream, operation):
        if operation == fcntl.LOCK_SH and store.numbers() == [1]:
            store.publish(store.version(), keep=1)
        flock(stream, operation)

    monkeypatch.setattr(fcntl, "flock", late)
    with store.using() as version:
        store.publish(version, keep=1)
        assert version.number == 2 and store.numbers() == [2, 3]
