"""The second pass of an update, which searches the new text for the strings that may be titles."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from titlecore.corpus.outcome import check_only_grown
from titlecore.corpus.splits import Slice
from titlecore.formats.options import ReadOptions
from titlecore.model import gathering, passes
from titlecore.model.drafts import Draft
from titlecore.model.passes import Output, Plan
from titlecore.model.signatures import Signatures
from titlecore.model.state import MIXED, SECOND, Source, State, distinct, entries
from titlecore.model.update import Update


class Search(NamedTuple):
    """An update that has its candidates, and what to search of each content, by its identity."""

    update: Update
    wanted: dict[tuple[str, str, str], tuple[list[Slice], ReadOptions]]

    def is_anew(self, source: Source) -> bool:
        """Whether all of the source is searched, and not only what was appended to it."""
        found = self.wanted.get(source.identity)
        return found is not None and not any(part.start or part.before for part in found[0])

    @property
    def staying(self) -> list[Source]:
        return [source for source in self.update.state.sources if not self.is_anew(source)]

    @property
    def changes_totals(self) -> bool:
        update = self.update
        withdraws = entries(update.old.sources, SECOND) != entries(self.staying, SECOND)
        return bool((self.wanted and update.previous.candidates) or update.faults or withdraws)


def aim(update: Update, draft: Draft) -> Search:
    """`draft` is that of the first pass, with the candidates derived from it."""
    update = replace(
        update, previous=replace(update.previous, candidates=draft.version.parts.get("candidates"))
    )
    by_path = {source.path: source for source in update.state.sources if source.role == "text"}
    wanted = {
        by_path[each.slice.path].identity: (each.slices, each.options)
        for each in update.changes.additions
        if each.slice.role == "text"
    }
    for source in _lagging(update) if update.request.full else ():
        if source.identity not in wanted or wanted[source.identity][0][0].limit is None:
            wanted[source.identity] = [Slice.whole(source.file)], ReadOptions(**source.reading)
    return Search(update, wanted)


def _lagging(update: Update) -> list[Source]:
    """For each content whose second pass looked for other candidates, a file that still holds it."""
    signatures, found = Signatures(update.store), []
    for source in update.state.sources:
        lags = source.role == "text" and source.candidates != update.previous.candidates
        if lags and (file := signatures.file_of(source)):
            found.append(source.held_by(file, source.content))
    return distinct(found)


def plan(search: Search) -> Plan:
    if not search.changes_totals:
        return Plan([], [])
    update = search.update
    todo = [(part, reading) for parts, reading in search.wanted.values() for part in parts]
    summed = replace(update.state, sources=update.old.sources)
    return update.plan(SECOND, summed, search.staying, todo if update.previous.candidates else [])


def finish(search: Search, outputs: Iterable[Output]) -> Update:
    update, state, candidates = search.update, search.update.state, search.update.previous.candidates
    packs, totals = passes.gather(outputs, state, SECOND) if search.changes_totals else ([], state.totals)
    found, sources = gathering.by_file(packs), []
    for source in state.sources:
        if wanted := search.wanted.get(source.identity):
            searched = [each for part in wanted[0] for each in found["text", part.path]]
            check_only_grown(source.content, [receipt for _, receipt in searched], update.store.files)
            is_whole = search.is_anew(source)
            second = [*(() if is_whole else source.entries.get(SECOND, ())), *(e for e, _ in searched)]
            looked_for = candidates if is_whole or source.candidates == candidates else MIXED
            source = replace(source, entries={**source.entries, SECOND: second}, candidates=looked_for)
        sources.append(source)
    checksums = {name: checksum for pack in packs for name, checksum in pack.checksums.items()}
    return replace(update, state=State(sources, totals, state.checksums | checksums))
