"""Parts a job on very many files into waves, each of which fits in memory.

`identity.recognise` relates two files only if they have the same stem, if they may have the same content, or
if one may have grown from the other. All that are related in those ways go in one wave, so the waves come to
what one job on all the files would. Known files to which nothing has happened are in no wave.
"""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from titlecore.corpus import groups, survey
from titlecore.corpus.components import Components, Marked, among, joined
from titlecore.corpus.content import Content
from titlecore.corpus.groups import Member, marks
from titlecore.corpus.identity import Head, moved_along, stem
from titlecore.corpus.listing import retired_parts, witnesses
from titlecore.corpus.survey import Stretch, Surveyor
from titlecore.file_info import FileInfo, packed, paths_of, rows_of
from titlecore.kernels.jit import Array
from titlecore.memory import release_freed
from titlecore.storage import FileSystem, RealPaths

FILES_IN_A_WAVE = 20_000
FILES_IN_A_STRETCH = 2000


@dataclass
class Unit:
    """Known files that are taken up together: a group, or the names of one content.

    `home` is where the folder that remembers them stood then. One that `is_due` goes in a wave whatever has
    happened to its files, one that `is_due_if_listed` does if the job lists any of them, and one that
    `is_first` goes in the first wave. `weight` is its cost in files.
    """

    index: Array
    paths: Callable[[], list[str]]
    home: str | None
    weight: int
    is_due: bool = False
    is_due_if_listed: bool = False
    is_first: bool = False

    @classmethod
    def of(cls, members: Sequence[Member], home: str | None) -> "Unit":
        return cls(groups.index_of(members), [each.path for each in members].copy, home, len(members))

    @classmethod
    def first(cls, paths: Sequence[str], home: str | None) -> "Unit":
        """It brings into the first wave whatever has the stem of one of the paths."""
        unit = cls.of([Member(path, "", Content(-1, "none", "0")) for path in paths], home)
        return replace(unit, is_first=True)


class Wave(NamedTuple):
    """`units` are numbers. `heads` spare a second look at the files that are not known, by their paths.

    `witnesses` stand for the files of the other waves, as in `listing.witnesses`.
    """

    listed: list[FileInfo]
    units: list[int]
    heads: dict[str, Head]
    witnesses: Sequence[str]


@dataclass(frozen=True)
class Scene:
    """What a job has `listed` for the inputs that were `named`, and where its folder stands now.

    `matters` is asked of each known path that is not listed as it was, and told whether it was gone before.
    """

    listed: Sequence[FileInfo]
    named: Sequence[str]
    home: str
    files: FileSystem
    matters: Callable[[str, bool], bool]
    surveyor: Surveyor


class Waves:
    """There is always a first wave, which may be empty. `busy` has the number of each unit that is in one.

    Units and unknown files are the nodes of a graph, in that order, and a wave has whole components of it.
    """

    def __init__(self, units: Sequence[Unit], scene: Scene) -> None:
        self._units, self._scene = units, scene
        self._index = np.concatenate([np.zeros(0, groups.INDEX), *(unit.index for unit in units)])
        self._owners = np.repeat(np.arange(len(units)), [len(unit.index) for unit in units])
        self._match()
        earlier = self._survey()
        is_due, aliases = self._disturbed()
        components = Components(len(units) + len(self._sights))
        self._join_names(components, is_due, aliases)
        self._join_contents(components, is_due, earlier)
        components.join(np.flatnonzero([unit.is_first for unit in units]))
        self._waves = self._deal(components.roots(), is_due)
        self.busy = set(np.flatnonzero(self._waves[: len(units)] >= 0).tolist())
        self._witnesses = self._all_witnesses if self._is_missing.any() else []
        self._first_file = len(units)
        del self._units, self._index, self._owners

    def __len__(self) -> int:
        return int(self._waves.max(initial=0)) + 1

    def __iter__(self) -> Iterator[Wave]:
        first_file, of_files = self._first_file, self._waves[self._nodes]
        for number in range(len(self)):
            release_freed()
            listed, heads = [], {}
            positions = np.flatnonzero(of_files == number)
            for position, node in zip(positions.tolist(), self._nodes[positions].tolist(), strict=True):
                listed.append(file := self._scene.listed[position])
                if node >= first_file:
                    _, _, head, _, is_compressed = self._sights[node - first_file].item()
                    heads[file.path] = Head(f"{head:016x}", is_compressed)
            units = np.flatnonzero(self._waves[:first_file] == number).tolist()
            yield Wave(listed, units, heads, self._witnesses)

    @functools.cached_property
    def _all_witnesses(self) -> list[str]:
        return witnesses(paths_of(self._scene.listed), self._scene.named)

    def _match(self) -> None:
        """Finds each listed file's node, and the members that are not listed as they were."""
        names = marks(f"{size}:{stamp} {path}" for path, size, stamp in rows_of(self._scene.listed))
        order = np.argsort(self._index["name"])
        known = self._index["name"][order]
        self._is_missing = ~among(self._index["name"], np.sort(names))
        self._is_unknown = ~among(names, known)
        self._nodes = len(self._units) - 1 + np.cumsum(self._is_unknown)
        self._nodes[~self._is_unknown] = self._owners[order[np.searchsorted(known, names[~self._is_unknown])]]

    def _survey(self) -> Marked:
        """Looks at the unknown files. Returns the heads that they may have grown from, and their nodes."""
        scene, index, stretches = self._scene, self._index, list[Stretch]()
        rows = itertools.compress(rows_of(scene.listed), self._is_unknown) if self._is_unknown.any() else ()
        while listed := packed(itertools.islice(rows, FILES_IN_A_STRETCH)):
            stretches.append(Stretch(len(stretches) * FILES_IN_A_STRETCH, listed))
        missing = np.unique(index["head"][self._is_missing & index["may_grow"]])
        if len(stretches) > 1:
            seen = sorted(scene.surveyor(stretches, missing), key=lambda each: each.start)
        else:
            seen = [survey.look(each, missing, scene.files) for each in stretches]
        self._sights = np.concatenate([np.zeros(0, survey.SIGHTS), *(each.sights for each in seen)])
        return joined([(each.earlier_heads, each.numbers + len(self._units)) for each in seen])

    def _disturbed(self) -> tuple[Array, Marked]:
        """Whether each unit needs a wave; and the other stems that missing members may have, with nodes."""
        scene, index, real, aliases = self._scene, self._index, RealPaths(), []
        is_due = np.array([unit.is_due or unit.is_first for unit in self._units], bool)
        is_due[self._owners[~index["has_head"] | (index["was_gone"] & ~self._is_missing)]] = True
        is_listed = np.bincount(self._owners[~self._is_missing], minlength=len(is_due)) > 0
        is_due |= is_listed & np.array([unit.is_due_if_listed for unit in self._units], bool)
        for number in np.unique(self._owners[self._is_missing]).tolist():
            unit, start = self._units[number], np.searchsorted(self._owners, number)
            is_missing = self._is_missing[start : start + len(unit.index)]
            paths = list(itertools.compress(unit.paths(), is_missing))
            has_moved = (unit.home or scene.home) != scene.home
            is_due[number] |= has_moved or self._is_affected(paths, unit.index["was_gone"][is_missing])
            others = [*map(real, filter(None, paths))] if len(self._sights) else []
            others += moved_along(paths, (unit.home, scene.home)).values()
            aliases.append((marks(map(stem, others)), np.full(len(others), number)))
        return is_due, joined(aliases)

    def _is_affected(self, paths: list[str], were_gone: Array) -> bool:
        if any(map(self._scene.matters, paths, were_gone.tolist())):
            return True
        return bool(retired_parts(paths, self._all_witnesses, self._scene.files))

    def _join_names(self, components: Components, is_due: Array, aliases: Marked) -> None:
        """Members of one stem are joined only if an unknown file has it, or a missing one in a due unit."""
        stems, files = self._index["stem"], len(self._units) + np.arange(len(self._sights))
        is_linked = self._sights["real"] != self._sights["stem"]
        is_active = self._is_missing & is_due[self._owners]
        active = [
            (self._sights["stem"], files),
            (self._sights["real"][is_linked], files[is_linked]),
            (stems[is_active], self._owners[is_active]),
            (aliases[0][is_due[aliases[1]]], aliases[1][is_due[aliases[1]]]),
        ]
        components.join_alike(joined(active), [(stems, self._owners), aliases])

    def _join_contents(self, components: Components, is_due: Array, earlier: Marked) -> None:
        index, sights = self._index, self._sights
        if not len(sights):
            return
        files = len(self._units) + np.arange(len(sights))
        compressed = np.unique(sights["head"][sights["compressed"]])
        # To tell a copy, one of the originals that are still in their places is as good as all of them.
        is_needed = self._is_missing | is_due[self._owners]
        in_place = np.flatnonzero(~is_needed)
        is_needed[in_place[np.unique(index["digest"][in_place], return_index=True)[1]]] = True

        def likeness(rows: Array) -> Array:
            """Equal contents have one head and one size, but that of a compressed file is not known yet."""
            return rows["head"] + np.where(among(rows["head"], compressed), 0, rows["size"]).astype("u8")

        components.join_alike(
            (likeness(sights), files), [(likeness(index)[is_needed], self._owners[is_needed])]
        )
        may_have_grown = self._is_missing & index["may_grow"]
        components.join_alike(earlier, [(index["head"][may_have_grown], self._owners[may_have_grown])])
        if not index["has_head"].all():  # Format 1 stored none, so any file may be such a content.
            components.join(np.concatenate([self._owners[~index["has_head"]], files]))

    def _deal(self, roots: Array, is_due: Array) -> Array:
        """The wave of each node, or -1. Unknown files keep the order of the listing as far as they can."""
        units, count = self._units, len(roots)
        is_busy = np.zeros(count, bool)
        is_busy[roots[: len(units)][is_due]] = is_busy[roots[len(units) :]] = True
        order = np.flatnonzero(is_busy)
        firsts = roots[: len(units)][np.array([unit.is_first for unit in units], bool)]
        order = order[np.argsort(~np.isin(order, firsts), kind="stable")]
        own = np.concatenate([[unit.weight for unit in units], np.ones(count - len(units))])
        weights = np.bincount(roots, own, count)[order]
        waves = np.full(count, -1, np.int32)
        waves[order] = np.unique((np.cumsum(weights) - weights) // FILES_IN_A_WAVE, return_inverse=True)[1]
        return waves[roots]
