"""Where an export or a report may be written."""

import os
import re
from collections.abc import Iterable

from titlecore.errors import UsageError
from titlecore.storage import is_url, real

# Within the folder of a job or a model, what belongs to it.
_OWN = re.compile(
    r"(part|rejects|set-aside)-.*|run\.json|(sample|history)\.jsonl|\.lock|(\.titlecore|data|versions)/.*"
)


def checked(path: str, folders: Iterable[str], inputs: Iterable[str]) -> str:
    """`path` with its links followed. Raises if it is one of `inputs`, or belongs to one of `folders`."""
    target = real(path)
    if path.endswith("/") or (not is_url(path) and os.path.exists(path) and not os.path.isfile(path)):
        raise UsageError(f"the output {path} must be a regular file")
    for folder in map(real, folders):
        if target.startswith(folder + "/") and _OWN.fullmatch(target.removeprefix(folder + "/")):
            raise UsageError(f"the output {path} is a name that {folder} uses; choose another file")
    exists = os.path.exists(target)
    if any(
        each == target or (exists and os.path.exists(each) and os.path.samefile(each, target))
        for each in inputs
    ):
        raise UsageError(f"the output {path} is also an input; choose another file")
    return target
