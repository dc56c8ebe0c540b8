"""Keeps an open reader from one of a process's tasks for the next, which may carry on where it stands."""

import contextlib
import os
from collections import deque
from typing import Generic, TypeVar

_Reader = TypeVar("_Reader")


class Spare(Generic[_Reader]):
    """Only one thread gets the reader. A forked process gets none, since it would share the file's offset."""

    def __init__(self) -> None:
        self._held: deque[_Reader] = deque(maxlen=1)
        os.register_at_fork(after_in_child=self._held.clear)

    def take(self) -> _Reader | None:
        with contextlib.suppress(IndexError):
            return self._held.pop()
        return None

    def leave(self, reader: _Reader) -> None:
        self._held.append(reader)
