"""A finished job's rows, read back for an export, an index or a report."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from titlecore.errors import TitlecoreError, UsageError
from titlecore.records import Row
from titlecore.results.folder import OutputFolder
from titlecore.results.parts import read_part
from titlecore.storage import FileSystem, is_url, join


@dataclass(frozen=True)
class JobOutput:
    """`run` is the folder's `run.json`."""

    folder: OutputFolder
    run: dict[str, Any]

    @classmethod
    def open(cls, path: str, files: FileSystem, *commands: str) -> JobOutput:
        """Raises unless one of `commands` made the folder, and all its parts are there."""
        if files.info(path):
            raise UsageError(f"{path} is a file; name the folder that the job wrote")
        if not is_url(path) and not os.path.isdir(path):
            raise UsageError(f"no such folder: {path}")
        folder = OutputFolder(path, files)
        output = cls(folder, folder.run())
        if output.command not in commands:
            raise UsageError(
                f"{path} was made by `titlecore {output.command}`, not by {' or '.join(commands)}"
            )
        if missing := sorted({*output.parts} - {*files.children(folder.path)}):
            raise TitlecoreError(f"{missing[0]} is missing; run the {output.command} job again")
        return output

    @property
    def command(self) -> str:
        return str(self.run.get("command"))

    @property
    def parts(self) -> list[str]:
        return [join(self.folder.path, os.path.basename(each["part"])) for each in self.run.get("splits", ())]

    @property
    def inputs(self) -> list[str]:
        """The files that the job read."""
        options = self.run.get("options", {})
        named = [path for name in ("inputs", "always", "never") for path in options.get(name) or ()]
        return [*named, *(file["path"] for file in self.run.get("files", ()))]

    def rows(self) -> Iterator[Row]:
        for part in self.parts:
            yield from read_part(part, self.folder.files)
