"""From the files, folders and patterns that a user names to the files that a job reads."""

import bisect
import fnmatch
import functools
import itertools
import operator
import os
import re
from collections.abc import Iterable, Sequence

from titlecore import run_file
from titlecore.errors import TitlecoreError, UsageError
from titlecore.file_info import chosen, packed, paths_of, rows_of
from titlecore.formats import side_files
from titlecore.storage import FileInfo, FileSystem, RealPaths, absolute, is_url, join

STATE_FOLDER = ".titlecore"
PARTS_LIST = "parts.json"  # In that folder, for the jobs that take the parts as their input.
MODEL_MARKER = ".model"
_PART = re.compile(r"(.*)/part-(\d+-[0-9a-f]{8})\.\w+")
_DASK_PART = re.compile(r"\d+\.part")
_HIDDEN = (".", "~$")
_UNFINISHED_ENDINGS = (".tmp", ".part", ".partial", ".crdownload", "._COPYING_", ".swp", "~")


def list_inputs(
    inputs: Sequence[str], files: FileSystem, *, exclude: Sequence[str] = (), may_be_empty: bool = False
) -> Sequence[FileInfo]:
    """Each file once, in the order named and then by path. A folder in `exclude` is not entered.

    A name is tried as a file, then as a folder, then as a pattern. In a folder, hidden and unfinished files
    are passed over, and of a job's output only the parts are read.
    """
    found, seen, real = [], set[str](), RealPaths()
    for name in inputs:
        try:
            matched = _matches(absolute(name), files, [absolute(folder) + "/" for folder in exclude])
        except OSError as error:
            raise UsageError(f"cannot read {error.filename or name}: {error.strerror or error}") from error
        if not matched and not (may_be_empty and (os.path.isdir(name) or is_url(name) or _is_pattern(name))):
            raise UsageError(_why_nothing(name))
        is_first = []
        for path in map(real, paths_of(matched)):
            is_first.append(path not in seen)
            seen.add(path)
        found.append(chosen(matched, is_first))
    return found[0] if len(found) == 1 else packed(row for each in found for row in rows_of(each))


def without(listed: Sequence[FileInfo], others: Iterable[str], inputs: Iterable[str]) -> Sequence[FileInfo]:
    """The files that are not among the paths `others`, or that `inputs` name one by one."""
    left_out = set(others) - set(map(absolute, inputs))
    return chosen(listed, [path not in left_out for path in paths_of(listed)]) if left_out else listed


def witnesses(listed: Iterable[str], named: Iterable[str]) -> list[str]:
    """A few of the paths that stand for all: one that each name covers, and a part of each job's output."""
    paths = sorted(listed)
    parts = map(_PART.fullmatch, (path for path in paths if "/part-" in path))
    found = list({each[1]: each[0] for each in parts if each}.values())
    for name in named:
        start = re.split(r"[*?\[]", absolute(name).rstrip("/"))[0]
        later = (paths[i] for i in range(bisect.bisect_left(paths, start), len(paths)))
        alike = itertools.takewhile(operator.methodcaller("startswith", start), later)
        found += itertools.islice(filter(functools.partial(covers, name), alike), 1)
    return found


def covers(name: str, path: str) -> bool:
    """Whether the file, folder or pattern `name` takes in `path`, which need not exist."""
    name = absolute(name).rstrip("/")
    return path == name or path.startswith(name + "/") or _fits(name.split("/"), path.split("/"))


def _fits(pattern: list[str], path: list[str]) -> bool:
    if not pattern or not path:
        return not pattern  # What is left of the path lies below a folder that matched.
    if pattern[0] == "**":
        return any(_fits(pattern[1:], path[i:]) for i in range(len(path)))
    return fnmatch.fnmatchcase(path[0], pattern[0]) and _fits(pattern[1:], path[1:])


def _is_pattern(name: str) -> bool:
    return any(sign in name for sign in "*?[")


def _matches(name: str, files: FileSystem, excluded: list[str]) -> Sequence[FileInfo]:
    if file := files.info(name):
        return [file]
    found = files.walk(name) or (files.glob(name) if _is_pattern(name) else [])
    excluded = [folder for folder in excluded if not name.startswith(folder)]
    depth = name.rstrip("/").count("/") + 1
    paths, outputs = list(paths_of(found)), set()
    for path in (path for path in paths if path.endswith((MODEL_MARKER, "job.json", "run.json"))):
        folder, _, base = path.rpartition("/")
        if base == MODEL_MARKER:
            excluded.append(f"{folder}/")
        elif path.endswith(f"/{STATE_FOLDER}/job.json"):
            outputs.add(os.path.dirname(folder))
        elif base == "run.json" and files.info(join(folder, STATE_FOLDER, "job.json")):
            outputs.add(folder)  # A pattern does not match the hidden folder.
    inner = {folder for folder in outputs if folder.count("/") >= depth and _is_derived(folder, name, files)}
    published = {folder: _parts_list(folder, "parts", files) for folder in outputs - inner}
    named_steps = len(
        list(itertools.takewhile(lambda step: not _is_pattern(step), name.rstrip("/").split("/")))
    )
    aside = side_files.among(paths, named_steps)

    @functools.lru_cache(64)
    def is_passed_over(folder: str) -> bool:
        is_hidden = any(step.startswith(_HIDDEN) for step in folder.split("/")[depth:])
        return is_hidden or f"{folder}/".startswith(tuple(excluded))

    def is_data(path: str) -> bool:
        folder, _, base = path.rpartition("/")
        is_hidden = base.startswith(_HIDDEN) and path.count("/") >= depth
        is_unfinished = base.endswith(_UNFINISHED_ENDINGS) and not _DASK_PART.fullmatch(base)
        if is_hidden or is_unfinished or path in aside or is_passed_over(folder):
            return False
        if folder not in published:
            return folder not in inner
        return base in published[folder] if published[folder] else base.startswith("part-")

    return chosen(found, list(map(is_data, paths)))


def retired_parts(paths: Iterable[str], listed: Iterable[str], files: FileSystem) -> set[str]:
    """Those of `paths` that are parts of a job's output, in whose place it has since written others.

    That output may have moved, so the folders of the parts that are `listed` now are asked too.
    """
    if not (parts := [*filter(None, map(_PART.fullmatch, paths))]):
        return set()
    folders = {found[1] for found in [*parts, *map(_PART.fullmatch, listed)] if found}
    retired = {name for folder in folders for name in _parts_list(folder, "retired", files)}
    return {found[0] for found in parts if found[2] in retired}


def _parts_list(output: str, kind: str, files: FileSystem) -> set[str]:
    path = join(output, STATE_FOLDER, PARTS_LIST)
    try:
        return set(files.read_json(path)[kind])
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except (ValueError, KeyError, TypeError) as error:
        raise TitlecoreError(f"{path} is damaged; run the job that wrote {output} again") from error


def _is_derived(output: str, name: str, files: FileSystem) -> bool:
    """Whether an output folder inside the input `name` holds anything but documents from elsewhere."""
    try:
        if run_file.field(run := join(output, "run.json"), "command", files) != "ingest":
            return True
        return any(covers(name, path) for path in run_file.input_paths(run, files))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return True


def _why_nothing(name: str) -> str:
    if os.path.isdir(name):
        return f"the folder {name} has no files to read"
    if os.path.exists(name):
        return f"{name} is not a regular file; save it as one first"
    return f"no file matches {name}" if _is_pattern(name) else f"no such file or folder: {name}"
