"""A first look at the listed files that no name and signature tells, to find what each may be related to."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from titlecore.corpus.components import among
from titlecore.corpus.content import glance
from titlecore.corpus.groups import marks
from titlecore.corpus.identity import for_each, stem
from titlecore.kernels.jit import Array
from titlecore.storage import FileInfo, FileSystem, RealPaths

# A row for each file. `real` is the mark of its stem once links are followed.
SIGHTS = np.dtype([("stem", "<u8"), ("real", "<u8"), ("head", "<u8"), ("size", "<i8"), ("compressed", "?")])


class Stretch(NamedTuple):
    """The files that one worker looks at. `start` is the number of the first among all that are unknown."""

    start: int
    listed: Sequence[FileInfo]


class Seen(NamedTuple):
    """The file of each of `numbers` may have grown from a content with that one of `earlier_heads`."""

    start: int
    sights: Array
    numbers: Array
    earlier_heads: Array


# Does what `look` does for each stretch, in any order.
Surveyor = Callable[[Sequence[Stretch], Array], Iterable[Seen]]


def look(stretch: Stretch, missing_heads: Array, files: FileSystem) -> Seen:
    """`missing_heads`, which are sorted, are those of the known contents that have left their places."""

    def heads(file: FileInfo) -> tuple[int, bool, Array]:
        first = glance(file, files)
        earlier = first.earlier_heads() if len(missing_heads) else ()
        return int(first.head, 16), first.is_compressed, np.array([int(each, 16) for each in earlier], "u8")

    listed, real = list(stretch.listed), RealPaths()
    sights = np.zeros(len(listed), SIGHTS)
    sights["head"], sights["compressed"], earlier = zip(*for_each(heads, listed, listed[0].path), strict=True)
    sights["stem"] = marks(stem(file.path) for file in listed)
    sights["real"] = marks(stem(real(file.path)) for file in listed)
    sights["size"] = [file.size for file in listed]
    numbers = stretch.start + np.repeat(np.arange(len(listed)), list(map(len, earlier)))
    is_missing = among(flat := np.concatenate(earlier), missing_heads)
    return Seen(stretch.start, sights, numbers[is_missing], flat[is_missing])
