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
    """`run` is the `run.json` of the folder's last job that came to its end."""

    folder: OutputFolder
    run: dict[str, Any]

    @classmethod
    def open(
        cls, path: str, files: FileSystem, *commands: str, verify: bool = True, with_files: bool = True
    ) -> JobOutput:
        """Raises unless one of `commands` made the folder. With `verify`, its parts are checked too."""
        if files.info(path):
            raise UsageError(f"{path} is a file; name the folder that the job wrote")
        if not is_url(path) and not os.path.isdir(path):
            raise UsageError(f"no such folder: {path}")
        folder = OutputFolder(path, files)
        output = cls(folder, folder.run(with_files=with_files))
        if output.command not in commands:
            raise UsageError(
                f"{path} was made by `titlecore {output.command}`, not by {' or '.join(commands)}"
            )
        if verify:
            output.verify()
        return output

    def verify(self) -> None:
        """Raises unless all the parts are as the job left them."""
        for part, split in zip(self.parts, self.run.get("splits", ()), strict=True):
            if fault := _fault(part, split, self.folder.files):
                raise TitlecoreError(f"{part} {fault} the {self.command} job again")

    @property
    def warnings(self) -> list[str]:
        """Why the rows may be fewer, or other, than the user expects."""
        path, found = self.folder.path, []
        if not self.folder.has_ended:
            found.append(f"the last job in {path} has not finished; these are the rows of the one before")
        if self.run["status"] != "done":
            found.append(f"the job in {path} failed, so its rows may be incomplete")
        altered = (each["part"] for each in self.run.get("splits", ()) if each.get("damage"))
        return found + [f"{join(path, name)} has been altered since it was written" for name in altered]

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
        read = [*self.run.get("files", ()), *(self.run.get("catalogue") or {}).get("files", ())]
        return [*named, *(file["path"] for file in read)]

    def rows(self) -> Iterator[Row]:
        for part in self.parts:
            yield from read_part(part, self.folder.files)


def _fault(part: str, split: dict[str, Any], files: FileSystem) -> str | None:
    """Altered rows that a job has reported, and could not make again, are better than none."""
    from titlecore.results.ledger import ALTERED  # It loads the readers, which a look-up has no time for.

    if not files.info(part):
        return "is missing; run"
    if split.get("damage") == ALTERED:
        return None
    if split.get("damage") or (split.get("sha256") and files.checksum(part) != split["sha256"]):
        return "does not match its checksum; restore it or move it away, and run"
    return None
