"""What readers raise for bad content, and the one place that tells such errors from the machine's.

A handler that catches a library's errors passes them to `blame`, as `blaming` and `InputFile.reject` do.
"""

import contextlib
import re
from collections.abc import Iterator

MAX_NESTING = 100
# How zlib, zstd, expat, libxml2, orjson and Arrow's C++ report a failed allocation, each in its own type.
_NO_MEMORY = re.compile(
    r"Error -4 |Allocation error|out of memory|Memory allocation failed|not enough memory"
    r"|insufficient memory|bad_alloc|(?:m|re)alloc of size \d+ failed",
    re.IGNORECASE,
)
_LIBRARIES = ("zlib", "zstd", "expat", "lxml", "ElementTree", "orjson", "pyarrow")


class Fault(Exception):
    """`reason` is short and fixed, so that rejects can be counted by it; `detail` has the specifics."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason = reason
        self.detail = detail


class BadRecord(Fault):
    """Costs one record."""


class BadFile(Fault):
    """Costs the rest of a file, or of an archive's member."""


class BadHeader(BadFile):
    """Stops every piece of a file before its first record, so only the first piece reports it."""


class NeedsOption(BadFile):
    """The file is sound, but only a flag can say how to read it. `detail` names the flag."""


class Truncated(BadFile):
    """The bytes end early, or cannot be followed further."""

    def __init__(self, detail: str, reason: str = "truncated file") -> None:
        super().__init__(reason, detail)


class ExpandsTooMuch(BadFile):
    """Costs the rest of the stored file, with every archive in it."""


class OutsideError(BaseException):
    """Carries the storage's or the caller's error past code that blames every `Exception` on content."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def blame(error: Exception, fault: Fault | None = None) -> Fault:
    """The fault for an error that content may have caused: itself, else `fault`, else a general one.

    Raises `OutsideError` where the cause is a lack of memory, a missing library or the operating system.
    """
    if isinstance(error, Fault):
        return error
    cause: BaseException | None = error
    while cause is not None:  # Libraries raise errors of their own while they handle these.
        if isinstance(cause, OutsideError):
            raise cause
        if isinstance(cause, MemoryError):
            raise OutsideError(cause)
        if _is_failed_allocation(cause):
            raise OutsideError(MemoryError(str(cause)))
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, ImportError) or (isinstance(error, OSError) and error.errno):
        raise OutsideError(error)
    return fault or BadRecord("unreadable record", described(error))


@contextlib.contextmanager
def blaming(fault: Fault | None = None) -> Iterator[None]:
    """Raises what `blame` makes of an error in the block. The error is added to the detail of `fault`."""
    try:
        yield
    except Exception as error:
        if fault:
            fault.detail = f"{fault.detail}: {described(error)}".removeprefix(": ")
        raise blame(error, fault) from None


def _is_failed_allocation(error: BaseException) -> bool:
    """Other errors may quote a record, so their words prove nothing."""
    kind = type(error)
    is_native = kind is OSError or any(name in kind.__module__ for name in _LIBRARIES)
    return is_native and bool(_NO_MEMORY.search(str(error)))


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def too_large(limit: int) -> tuple[str, str]:
    return "record too large", f"over {limit:,} bytes; --max-record-bytes raises the limit"


def too_deep() -> tuple[str, str]:
    return "nested too deeply", f"over {MAX_NESTING} levels"
