"""Locks that the kernel drops when their holder dies. Object stores have none, and need a single writer."""

import contextlib
import errno
import fcntl
import os
import socket
from collections.abc import Iterator

from titlecore.errors import TitlecoreError
from titlecore.storage import FileSystem, is_url, make_folder

_held: set[str] = set()  # A record lock does not keep out its own process.


@contextlib.contextmanager
def sole_writer(path: str, what: str) -> Iterator[None]:
    """Holds the lock file `path`. It is a record lock, which forked workers do not inherit."""
    if is_url(path):
        yield
        return
    make_folder(os.path.dirname(path))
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
    """While this lasts, `delete_unless_in_use` leaves the file. A file that is gone raises."""
    if is_url(path):
        yield
        return
    with open(path, "rb") as stream:
        fcntl.flock(stream, fcntl.LOCK_SH)
        holder = os.getpid()
        try:
            os.stat(path)  # It may have been deleted between the opening and the locking.
            yield
        finally:
            if os.getpid() == holder:  # Forked workers share the lock, and may end earlier or later.
                fcntl.flock(stream, fcntl.LOCK_UN)


def delete_unless_in_use(path: str, files: FileSystem) -> None:
    with contextlib.ExitStack() as exits:
        if not is_url(path):
            # NFS grants an exclusive lock only on a file that is open for writing.
            stream = exits.enter_context(open(path, "r+b" if os.access(path, os.W_OK) else "rb"))
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                if error.errno in (errno.EAGAIN, errno.EACCES, errno.EBADF):
                    return
                raise
        files.delete(path)
