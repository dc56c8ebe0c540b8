"""Sums receipts into the counters of `run.json`. Beam's own metrics count a retried bundle twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from titlecore.corpus.split_reader import Receipt, by_reason

_KINDS = ("rejected", "skipped", "unserved")


def counters(receipts: Iterable[Receipt]) -> dict[str, Any]:
    """`read` is `documents` plus `rejected` plus `skipped`. An unserved document still has its row."""
    total: Counter[str] = Counter(documents=0)
    for receipt in receipts:
        total.update(receipt.counters)
    summed: dict[str, Any] = {name: count for name, count in total.items() if ": " not in name}
    for kind in _KINDS:
        reasons = by_reason(total, kind)
        summed |= {kind: sum(reasons.values()), f"{kind}_by_reason": reasons}
    return {"read": summed["documents"] + summed["rejected"] + summed["skipped"], **summed}


def by_file(receipts: Iterable[Receipt]) -> list[dict[str, Any]]:
    grouped: dict[tuple[str, str], list[Receipt]] = {}
    for receipt in receipts:
        grouped.setdefault((receipt.slice.path, receipt.slice.role), []).append(receipt)
    return [
        {
            "path": path,
            "role": role,
            "bytes": parts[0].slice.size,
            "format": next((part.format for part in parts if part.format), None),
            "encoding": next((part.encoding for part in parts if part.encoding), None),
            "fields": next((part.fields for part in parts if part.fields), {}),
            "truncated": any(part.truncated for part in parts),
            **{name: value for name, value in counters(parts).items() if value != {}},
        }
        for (path, role), parts in sorted(grouped.items())
    ]


def over_limit(rejected: int, documents: int, limit: float) -> bool:
    """The one meaning of `--max-reject-share`."""
    return rejected > limit * (documents + rejected)


def too_many_rejects(summed: dict[str, Any], limit: float, folder: str) -> str | None:
    """The message for a job whose share of rejects passes `limit`.

    Skipped records are no part of the share.
    """
    rejected, tried = summed["rejected"], summed["documents"] + summed["rejected"]
    if not over_limit(rejected, summed["documents"], limit):
        return None
    reasons = ", ".join(f"{reason}: {n:,}" for reason, n in list(summed["rejected_by_reason"].items())[:3])
    return (
        f"{rejected:,} of {tried:,} records were rejected ({rejected / tried:.1%}; "
        f"{reasons}), over the limit of "
        f"{limit * 100:g}%. See {folder}/rejects-*.jsonl, then mend the input or raise --max-reject-share"
    )
