"""What a job tells the user, on standard error: notes, progress and the closing summary."""

import contextlib
import functools
import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from titlecore.storage import FileSystem, is_url
from titlecore.tables import MOST_ROWS, printable, render

_SECONDS_BETWEEN_LINES = 15


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def show(result: dict[str, Any], as_json: bool, most_rows: int = MOST_ROWS) -> None:
    """Prints a result's tables and notes, or all of it as JSON, on standard output."""
    if as_json:
        print(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        tables = [render(each, most_rows) for each in result["tables"]]
        print("\n\n".join([*tables, *map(printable, result.get("notes", ()))]))


@functools.cache
def notice_compiling() -> None:
    """Says once, in whichever process first has to compile a loop, why this run is slow."""
    from numba.core import event

    token, giver = os.pipe()
    os.write(giver, b"1")
    os.close(giver)
    # A forked worker's own standard error goes to a file that is shown only if the worker dies.
    screen = os.fdopen(os.dup(2), "w")

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            if os.read(token, 1):
                with contextlib.redirect_stderr(screen):
                    Console().warn("Compiling, which can take a minute. Later runs start at once.")

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())


class Console:
    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet

    def say(self, line: str) -> None:
        if not self._quiet:
            self.warn(line)

    def warn(self, line: str) -> None:
        print("\r\033[K" * sys.stderr.isatty() + printable(line), file=sys.stderr, flush=True)

    def losses(
        self,
        counters: dict[str, Any],
        files: list[dict[str, Any]],
        folder: str,
        rejects: str = "rejects-*.jsonl",
        place: str = "",
    ) -> None:
        """Says what became of each record that has no result."""
        for kind, where in (
            ("rejected", f" (see {folder}/{rejects})"),
            ("skipped", ""),
            ("unserved", ""),
        ):
            if counters[kind]:
                reasons = ", ".join(f"{reason}: {n:,}" for reason, n in counters[f"{kind}_by_reason"].items())
                self.say(f"  {counters[kind]:,} {kind}{place}: {reasons}{where}")
        for file in [file for file in files if file["truncated"]][:10]:
            self.warn(f"  {file['path']} is truncated; what was whole in it has been read")

    def uncut(self, paths: list[str]) -> None:
        for path in paths[:5]:
            self.say(
                f"{path} cannot be split, so one worker reads it all. "
                "`titlecore ingest` it to spread the work of later jobs."
            )

    @contextlib.contextmanager
    def progress(self, label: str, weight: int, folder: str, files: FileSystem) -> Iterator[None]:
        """Shows what workers note in `folder`: a bar on a terminal, and otherwise a line now and then."""
        if self._quiet:
            yield
            return
        terminal, ended, began = sys.stderr.isatty(), threading.Event(), time.monotonic()

        def follow() -> None:
            with _bar(label) if terminal else contextlib.nullcontext() as draw:
                while not ended.wait(0.5 if terminal and not is_url(folder) else _SECONDS_BETWEEN_LINES):
                    with contextlib.suppress(OSError, ValueError):
                        paths = [path for path in files.children(folder) if "/." not in path[len(folder) :]]
                        notes = [files.read_json(path) for path in paths]
                        share = min(sum(done for done, _ in notes) / max(weight, 1), 1)
                        line = figures(share, sum(n for _, n in notes), time.monotonic() - began)
                        if draw:
                            draw(completed=share, description=line)
                        else:
                            self.say(f"{label}: {line}")

        thread = threading.Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            ended.set()
            thread.join()


@contextlib.contextmanager
def _bar(label: str) -> Iterator[Callable[..., None]]:
    from rich import console, progress

    screen = console.Console(stderr=True)
    columns = (label, progress.BarColumn(16), "{task.description}")
    with progress.Progress(
        *columns, console=screen, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        screen.show_cursor()  # A job that is killed could not bring it back.
        yield functools.partial(bar.update, bar.add_task("", total=1))


def figures(share: float, documents: int, seconds: float) -> str:
    left = f", {duration(seconds / share - seconds)} left" if 0 < share < 1 else ""
    rate = f", {plural(documents, 'document')}, {documents / seconds:,.0f} a second" if documents else ""
    return f"{share:.0%}{rate}{left}"
