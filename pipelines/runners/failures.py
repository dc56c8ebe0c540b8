"""From what Beam raises to the one message that a user needs."""

import re
import traceback

from titlecore import errors
from titlecore.errors import TitlecoreError

_STEP = re.compile(r" \[while running '.*'\]")
# In a traceback: the exception's name and message, which follow the last, indented, frame.
_RAISED = re.compile(
    r'(?s).*\n  File "[^\n]*(?:\n +[^\n]*)*\n(?:RuntimeError: (?=[\w.]+(?:: |$)))?([\w.]+):? ?(.*)'
)
_PREFACE = re.compile(r"^Pipeline \S+ failed in state \w+: ")
_ERRNO = re.compile(r"\[Errno -?\d+\] (.*?)(?:: (['\"])(.*)\2)?")
_OUT_OF_MEMORY = "a worker ran out of memory; try fewer --workers"


class UnexpectedError(TitlecoreError):
    """A failure that is no fault of the input. `details` is for a bug report."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


def original(error: BaseException) -> BaseException:
    """Beam replaces what a DoFn raises, even Ctrl-C, with a copy that names the step and lacks its fields."""
    while getattr(error, "_tagged_with_step", False) and error.__context__:
        error = error.__context__
    return error


def from_exception(error: BaseException) -> TitlecoreError:
    """For an exception raised in this process."""
    error = original(error)
    if isinstance(error, TitlecoreError):
        return error
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return TitlecoreError(f"{error.filename}: {cause}" if error.filename else cause)
    if isinstance(error, MemoryError):
        return TitlecoreError(_OUT_OF_MEMORY)
    details = "".join(traceback.format_exception(error))
    return UnexpectedError(f"the job failed: {type(error).__name__}: {error}", details)


def from_report(report: str) -> TitlecoreError:
    """For a job server's report, where a worker's traceback is text, perhaps inside Java's own."""
    step = _STEP.search(report)
    raised = _RAISED.match(report[: step.start()]) if step else None
    if not raised:
        lines = [line for line in report.splitlines() if line.strip() and not line[0].isspace()]
        cause = _PREFACE.sub("", lines[-1]) if lines else "no cause was given"
        if "TaskManager" in cause:
            cause += " A job outlasts a lost node only if the cluster has a restart-strategy."
        return UnexpectedError(f"the job failed: {cause}", report)
    name, message = raised.groups()
    module, _, kind = name.rpartition(".")
    if module == errors.__name__:
        return getattr(errors, kind, TitlecoreError)(message)
    if failed := _ERRNO.fullmatch(message):
        return TitlecoreError(f"{failed[3]}: {failed[1]}" if failed[3] else failed[1])
    if kind.endswith("MemoryError"):
        return TitlecoreError(_OUT_OF_MEMORY)
    return UnexpectedError(f"the job failed: {name}: {message}", report)
