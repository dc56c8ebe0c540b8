"""Where an export or a report may be written."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from titlecore.errors import UsageError
from titlecore.storage import is_url

# Within the folder of a job or a model, what belongs to it.
_OWN = re.compile(
    r"(part|rejects|set-aside)-.*|run\.json|(sample|history)\.jsonl|\.lock|(\.titlecore|data|versions)/.*"
)


def checked(path: str, folders: Iterable[str], inputs: Iterable[str]) -> str:
    """`path` with its links followed. Raises if it is one of `inputs`, or belongs to one of `folders`."""
    real = resolved(path)
    if path.endswith("/") or (not is_url(path) and os.path.exists(path) and not os.path.isfile(path)):
        raise UsageError(f"the output {path} must be a regular file")
    for folder in map(resolved, folders):
        if real.startswith(folder + "/") and _OWN.fullmatch(real.removeprefix(folder + "/")):
            raise UsageError(f"the output {path} is a name that {folder} uses; choose another file")
    exists = os.path.exists(real)
    if any(
        each == real or (exists and os.path.exists(each) and os.path.samefile(each, real)) for each in inputs
    ):
        raise UsageError(f"the output {path} is also an input; choose another file")
    return real


def resolved(path: str) -> str:
    """One name for a file or folder, however it is reached."""
    return path.rstrip("/") if is_url(path) else os.path.realpath(path)
