"""The `titlecore` command. Exit status: 0 done, 1 the job failed, 2 a wrong call."""

import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence

from pipelines.commands import COMMANDS
from pipelines.parsing import parse
from titlecore.errors import TitlecoreError, UsageError
from titlecore.tables import printable


def main(arguments: Sequence[str] | None = None) -> int:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")  # Workers are processes, and sums must not depend on a thread count.
    gc.set_threshold(50_000)  # A batch makes thousands of objects, and no cycles.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if parsed := parse(sys.argv[1:] if arguments is None else arguments):
            name, options = parsed
            command = importlib.import_module(f"pipelines.commands.{COMMANDS[name][1]}")
            if "numba" in sys.modules and not getattr(getattr(options, "job", None), "quiet", False):
                from pipelines.console import notice_compiling

                notice_compiling()
            command.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except TitlecoreError as error:
        return _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except MemoryError:
        return _fail("out of memory; the same command carries on from what was finished", 1)
    except KeyboardInterrupt:
        return _fail("interrupted; the same command carries on from what was finished", 130)
    return 0


def _fail(message: str, status: int) -> int:
    print("titlecore:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    return status
