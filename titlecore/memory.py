"""When freed memory goes back to the system. These do nothing where the C library is not glibc."""

import ctypes
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)


def keep_freed() -> None:
    """Lets each batch reuse the last one's pages, where it would fault in new ones for its arrays."""
    _call("mallopt", _M_MMAP_THRESHOLD, 32 << 20)
    _call("mallopt", _M_TRIM_THRESHOLD, 256 << 20)


def release_freed() -> None:
    """For the end of a large step, which leaves holes that the next one's arrays seldom fit."""
    _call("malloc_trim", 0)
