"""Machine code on disk, in the folder that Numba chooses.

Numba's own cache watches only the file that defines a function, trusts what it reads, and has an index that
two processes can leave pointing at each other's code. Here each signature has one file and there is no index.
The file starts with a checksum of its name and its content, and whatever fails that check is a miss.
"""

import contextlib
import hashlib
import os
import pickle
import re
import sys
from pathlib import Path
from typing import Any

from numba.core import config, serialize
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types.containers import BaseNamedTuple, BaseTuple

from titlecore.kernels import portable
from titlecore.kernels.stamp import stamp
from titlecore.storage import LOCAL

_PYTHON = f"py{sys.version_info.major}{sys.version_info.minor}{getattr(sys, 'abiflags', '')}"
_DIGITS = 20  # Of each digest in a file's name.
_CHECKSUM_BYTES = hashlib.sha256().digest_size

unstored: set[str] = set()  # The functions whose machine code this process cannot keep.


class CodeCache(FunctionCache):
    """A file is named `MODULE.FUNCTION-STAMP.PYTHON.TARGET.nbc`, where a target is a signature on a CPU.

    Code compiled under `NUMBA_BOUNDSCHECK` is another target, so it and unchecked code are kept apart.
    Where there is none for this very CPU, `portable` code serves.
    """

    def __init__(self, dispatcher: Any) -> None:
        function = dispatcher.py_func
        super().__init__(function)
        self._dispatcher = dispatcher
        self._module = Path(function.__code__.co_filename).stem
        self._function = re.sub("[<>]", "", function.__qualname__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load its whole compiler, which takes a second. Stored code needs only the runtime.
        rtsys.initialize(context)
        current, own = self._stamp(), context.codegen().magic_tuple()
        content = _read(self._path(current, signature, own))
        if not content and portable.runs_here():
            content = _read(self._path(current, signature, (own[0], *portable.SETTINGS.values())))
        return content and self._impl.rebuild(context, pickle.loads(content))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not self._impl.check_cachable(result):
            return
        current = self._stamp()
        path = self._path(current, signature, result.codegen.magic_tuple())
        content = serialize.dumps(self._impl.reduce(result))
        # A full disk costs the next run time, and this one nothing. A torn file fails its checksum.
        try:
            with LOCAL.create(str(path), sync=False) as stream:
                self._remove_outdated(current)
                stream.write(_checksum(path, content) + content)
        except OSError:
            unstored.add(self._function)

    def _stamp(self) -> str:
        return stamp(self._dispatcher)[:_DIGITS]

    def _path(self, current: str, signature: Any, processor: tuple[str, ...]) -> Path:
        """`processor` has the architecture, the model and the features."""
        described = _layout(signature), processor, bool(config.BOUNDSCHECK)
        target = hashlib.sha256(repr(described).encode()).hexdigest()[:_DIGITS]
        return Path(self.cache_path, f"{self._module}.{self._function}-{current}.{_PYTHON}.{target}.nbc")

    def _remove_outdated(self, current: str) -> None:
        """This function's files of other stamps, and those of functions that its module no longer has.

        The files of Numba's own cache go too, since they have a line number in place of a stamp.
        """
        pattern = re.compile(rf"{re.escape(self._module)}\.([\w.]+)-(\w+)\.{_PYTHON}\..*nb[ci]")
        defined = self._dispatcher.py_func.__globals__
        for found in filter(None, map(pattern.match, os.listdir(self.cache_path))):
            function, its_stamp = found.groups()
            replaced = function == self._function and its_stamp != current
            if replaced or function.partition(".")[0] not in defined:
                with contextlib.suppress(OSError):
                    os.unlink(os.path.join(self.cache_path, found.string))


def _layout(kind: Any) -> Any:
    """A signature or a type in full. The name of a named tuple's type leaves out its module and fields."""
    if isinstance(kind, BaseNamedTuple):
        return repr(kind.instance_class), kind.fields, _layout(kind.types)
    if isinstance(kind, tuple | BaseTuple):
        return [_layout(each) for each in kind]
    return str(kind)


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return content if checksum == _checksum(path, content) else None


def _checksum(path: Path, content: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + content).digest()
