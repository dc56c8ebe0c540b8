"""Locks that the kernel drops when their holder dies. Object stores have none, and need a single writer."""

from __future__ import annotations

import contextlib
import fcntl
import os
import socket
from collections.abc import Iterator

from titlecore.errors import TitlecoreError
from titlecore.storage import is_url

_held: set[str] = set()  # A record lock does not keep out its own process.


@contextlib.contextmanager
def sole_writer(path: str, what: str) -> Iterator[None]:
    """Holds the lock file `path`. It is a record lock, which forked workers do not inherit."""
    if is_url(path):
        yield
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    path = os.path.realpath(path)
    if path in _held:
        raise TitlecoreError(f"{what} is locked: another job of this process is writing it")
    with open(path, "a+") as stream:
        try:
            fcntl.lockf(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            stream.seek(0)
            holder = stream.read().strip() or "another process"
            raise TitlecoreError(
                f"{what} is locked: {holder} is updating it. Run again when it ends"
            ) from None
        stream.truncate(0)
        with contextlib.suppress(OSError):  # Only a courtesy. On a full disk, the next write names its file.
            os.write(stream.fileno(), f"process {os.getpid()} on {socket.gethostname()}".encode())
        _held.add(path)
        try:
            yield
        finally:
            _held.discard(path)


@contextlib.contextmanager
def in_use(path: str) -> Iterator[None]:
    """While this lasts, `is_in_use(path)` is true for every process."""
    if is_url(path):
        yield
        return
    with open(path, "rb") as stream:
        fcntl.flock(stream, fcntl.LOCK_SH)
        try:
            yield
        finally:
            fcntl.flock(stream, fcntl.LOCK_UN)  # Forked workers share the descriptor, and may outlast this.


def is_in_use(path: str) -> bool:
    if is_url(path):
        return False
    with open(path, "rb") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
