"""The one way in which a job runs its pipelines, whichever the runner."""

from __future__ import annotations

import contextlib
import logging
import signal
import tempfile
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from pipelines.runners import failures
from pipelines.runners.options import RunnerOptions
from pipelines.runners.processes import new_log
from transforms.filesystem import BeamFileSystem

if TYPE_CHECKING:
    from pipelines.runners.stock import StockEngine


@contextlib.contextmanager
def _beam_silenced() -> Iterator[None]:
    """Beam logs through the root logger too, and gives it a handler for stderr unless it has one."""

    def is_not_beam(record: logging.LogRecord) -> bool:
        return "apache_beam" not in record.name + record.pathname

    root, placeholder = logging.getLogger(), logging.NullHandler()
    root.addHandler(placeholder)
    handlers = list(root.handlers)
    for handler in handlers:
        handler.addFilter(is_not_beam)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(is_not_beam)
        root.removeHandler(placeholder)


class Session:
    """A context manager whose workers start when first needed, serve every `run`, and end with it.

    `paths` are all that the job reads and writes. Beam is imported only for Beam options, a URL or a run.
    """

    def __init__(self, options: RunnerOptions, *, paths: Sequence[str] = ()) -> None:
        self.options = options
        self.files = BeamFileSystem(options.beam_args)
        self._paths = paths
        self._engine: StockEngine | None = None

    def __enter__(self) -> Session:
        with contextlib.ExitStack() as exits:
            exits.enter_context(_beam_silenced())
            exits.callback(self._stop)
            if self.options.beam_args or self.options.runner != "direct":
                from pipelines.runners import beam_options

                beam_options.check(self.options, self._paths)
            if self.options.runner != "direct":
                # SIGTERM acts as Ctrl-C, since an engine's job would otherwise carry on without us.
                former = signal.signal(signal.SIGTERM, signal.default_int_handler)
                exits.callback(signal.signal, signal.SIGTERM, former)
                self._get_engine()  # Its checks come before the job touches a file.
            self._exits = exits.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._exits.close()

    def start(self, items: int) -> None:
        """Starts the workers that so many `items` need, ahead of `run`. Every later run uses them all.

        Call it after importing the job's modules and before starting any thread. Local workers are then
        forked, and inherit those imports; beside another thread they must start afresh.
        """
        with self._guarded():
            self._get_engine().start(items)

    def run(
        self,
        items: Sequence[Any],
        build: Callable[[Any], Any],
        *,
        weights: Sequence[int] | None = None,
        scratch: str | None = None,
    ) -> list[Any]:
        """Runs the pipeline that `build` attaches to a PCollection of `items`.

        Returns the elements of the PCollection that `build` gives, each once, in no order. They come back
        through a file in `scratch`, a folder that every worker can reach; the default suits only workers on
        this machine. Items and elements are small and picklable, and each worker gets about the same total
        weight. Every failure is a `TitlecoreError`, after which the session can run again.
        """
        if weights is not None and len(weights) != len(items):
            raise ValueError(f"{len(weights)} weights for {len(items)} items")
        weights, scratch = weights or [1] * len(items), scratch or tempfile.gettempdir()
        with self._guarded():
            return self._get_engine().collect(items, weights, build, scratch, self.files)

    def _get_engine(self) -> StockEngine:
        if self._engine:
            return self._engine
        if self.options.runner == "direct":
            from pipelines.runners import local

            self._engine = local.new_engine(self.options)
        elif self.options.runner == "dataflow":
            from pipelines.runners.stock import StockEngine

            self._engine = StockEngine("DataflowRunner", self.options.beam_args)
        else:
            from pipelines.runners.portable.engine import PortableEngine

            self._engine = PortableEngine(self.options)
        return self._engine

    def _stop(self) -> None:
        engine, self._engine = self._engine, None
        if engine:
            engine.close()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._stop()
            if not isinstance(cause := failures.original(error), Exception):
                raise cause from None
            failure = failures.from_exception(error)
            if isinstance(failure, failures.UnexpectedError) and failure.details:
                with contextlib.suppress(OSError), open(new_log("failure"), "a") as log:
                    print(failure.details.encode(errors="replace").decode(), file=log, flush=True)
                    failure.args = (f"{failure} (details: {log.name})",)
            raise failure from None
