"""The rows of `tag` for one batch. Most documents have no title, so a row is made only if it is asked for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import orjson

from titlecore.records import Documents, Row

if TYPE_CHECKING:
    from titlecore.tagging.taggers import Tagged

_START = b'{"id":'


@dataclass(frozen=True)
class TagRows(Sequence[Row]):
    documents: Documents
    tagged: Tagged

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, position: Any) -> Any:
        return self._row(range(len(self))[position])

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, range(len(self)))

    def _row(self, i: int) -> Row:
        titles, reasons = self.tagged
        row = {"id": self.documents.ids[i], "source": self.documents.sources[i], "titles": titles.get(i, [])}
        return row | {"reason": reasons[i]} if i in reasons else row

    def json_lines(self) -> bytes:
        """As orjson would write each row, whose `TypeError` this raises too."""
        (titles, reasons), sources, dumps = self.tagged, self.documents.sources, orjson.dumps
        middles = {source: b',"source":%b,"titles":' % dumps(source) for source in set(sources)}
        pieces = [_START, b"", b"", b"[]", b"}\n"] * len(self)
        pieces[1::5], pieces[2::5] = map(dumps, self.documents.ids), map(middles.__getitem__, sources)
        for i, own in titles.items():
            pieces[5 * i + 3] = dumps(own)
        for i, reason in reasons.items():
            pieces[5 * i + 4] = b',"reason":%b}\n' % dumps(reason)
        return b"".join(pieces)
