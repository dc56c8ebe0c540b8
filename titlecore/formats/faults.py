"""What readers raise for bad content. `reading.read` turns each into a reject."""

from __future__ import annotations

MAX_NESTING = 100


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


def too_large(limit: int) -> tuple[str, str]:
    return "record too large", f"over {limit:,} bytes; --max-record-bytes raises the limit"


def too_deep() -> tuple[str, str]:
    return "nested too deeply", f"over {MAX_NESTING} levels"
