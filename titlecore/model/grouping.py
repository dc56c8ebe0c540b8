"""Puts a model's many sources away in groups. `Store.opened` takes them out again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from titlecore.corpus import groups
from titlecore.corpus.groups import Member
from titlecore.model.state import BATCH, COUNTS, SAMPLES, SECOND, Group, Source, State, distinct, entries
from titlecore.model.store import Store, sources_text
from titlecore.storage import to_json

CONTENTS_IN_A_GROUP = 1000


def is_a_text_file(source: Source) -> bool:
    return source.role == "text" and source.format != BATCH


def members(sources: Iterable[Source]) -> list[Member]:
    return [Member(each.path, f"{each.size}:{each.stamp}", each.content) for each in sources]


def by_content(sources: Iterable[Source]) -> list[list[Source]]:
    """Those that share their counts must be kept and withdrawn together."""
    alike = defaultdict(list)
    for source in sources:
        alike[source.identity].append(source)
    return list(alike.values())


def identities(sources: Iterable[Source]) -> set[bytes]:
    """Each as JSON."""
    return {bytes(memoryview(to_json(source.identity))) for source in sources}  # Without orjson's spare room.


def put_away(sources: Iterable[Source], store: Store) -> State:
    """A state with the groups, and with the sources that stay loose."""
    made, loose, by_reading = [], [], defaultdict(list)
    for alike in by_content(sorted(sources, key=lambda source: source.path)):
        if all(is_a_text_file(each) and each.head and each.stamp for each in alike):
            by_reading[alike[0].identity[2]].append(alike)
        else:
            loose += alike
    for contents in by_reading.values():
        for start in range(0, len(contents), CONTENTS_IN_A_GROUP):
            own = [each for alike in contents[start : start + CONTENTS_IN_A_GROUP] for each in alike]
            if len(own) >= groups.FEWEST_MEMBERS:
                made.append(_group(own, store))
            else:
                loose += own
    return State(loose, groups=made)


def _group(sources: Sequence[Source], store: Store) -> Group:
    texts = {"sources": sources_text(sources), "identities": b"\n".join(sorted(identities(sources)))}
    contents = distinct(sources)
    return Group(
        checksum=groups.write(members(sources), texts, store.data, store.files),
        reading=sources[0].reading,
        documents=sum(each.documents for each in contents),
        packs=sorted({pack for pack, _ in entries(sources, COUNTS, SAMPLES, SECOND)}),
        candidates=dict(Counter(each.candidates or "" for each in contents)),
        editions=dict(Counter(str(each.edition) for each in contents)),
    )
