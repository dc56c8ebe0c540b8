"""Sums receipts into the counters of `run.json`. Beam's own metrics count a retried bundle twice."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from titlecore.corpus.split_reader import DUPLICATES, Receipt, by_reason
from titlecore.tables import first_few

_KINDS = ("rejected", "skipped", "unserved")
_NEARLY_ALL = 0.9
_FILES_NAMED = 10


def total(receipts: Iterable[Receipt]) -> Counter[str]:
    summed: Counter[str] = Counter(documents=0)
    for receipt in receipts:
        for name, count in receipt.counters.items():
            summed[name] = summed.get(name, 0) + count
    return summed


def counters(receipts: Iterable[Receipt]) -> dict[str, Any]:
    return described(total(receipts))


def described(total: Counter[str]) -> dict[str, Any]:
    """`read` is `documents` plus `rejected` plus `skipped`. An unserved document still has its row."""
    summed: dict[str, Any] = {name: count for name, count in total.items() if ": " not in name}
    has_reasons = len(summed) < len(total)
    for kind in _KINDS:
        reasons = by_reason(total, kind) if has_reasons else {}
        summed[kind], summed[f"{kind}_by_reason"] = sum(reasons.values()), reasons
    return {"read": summed["documents"] + summed["rejected"] + summed["skipped"], **summed}


def _grouped(receipts: Iterable[Receipt]) -> list[list[Receipt]]:
    grouped: dict[tuple[str, str], list[Receipt]] = {}
    for receipt in receipts:
        grouped.setdefault((receipt.slice.path, receipt.slice.role), []).append(receipt)
    return [grouped[key] for key in sorted(grouped)]


def by_file(receipts: Iterable[Receipt]) -> list[dict[str, Any]]:
    return list(map(of_file, _grouped(receipts)))


def of_file(parts: Sequence[Receipt]) -> dict[str, Any]:
    summed = total(parts)
    facts = described(summed)
    if _has(summed, "label "):
        facts |= {f"labels_{how}": by_reason(summed, f"label {how}") for how in ("taken", "left")}
    return {
        "path": parts[-1].slice.path,
        "role": parts[-1].slice.role,
        "bytes": parts[-1].slice.size,
        "format": next((part.format for part in parts if part.format), None),
        "encoding": next((part.encoding for part in parts if part.encoding), None),
        "fields": next((part.fields for part in parts if part.fields), {}),
        "truncated": any(part.truncated for part in parts),
        **{name: value for name, value in facts.items() if value != {}},
    }


def _has(counts: Counter[str], start: str) -> bool:
    return any(name.startswith(start) for name in counts)


class _Messages:
    """One for each of some files, of which only the first few are kept."""

    def __init__(self, messages: Iterable[str | None] = ()) -> None:
        self._first, self._count = list[str](), 0
        self.extend(messages)

    def extend(self, messages: Iterable[str | None]) -> None:
        for message in filter(None, messages):
            self._first += [message] * (self._count <= _FILES_NAMED)
            self._count += 1

    def shortened(self, last: str | None = None) -> list[str]:
        messages = [*self._first, *filter(None, [last])]
        more = self._count + bool(last) - _FILES_NAMED
        if more <= 1:
            return messages
        return [*messages[:_FILES_NAMED], f"the same goes for {more:,} more files"]


class Account:
    """What the receipts of a run come to, in the same little memory however many files they are from."""

    def __init__(self, receipts: Sequence[Receipt] = ()) -> None:
        self._total: Counter[str] = Counter(documents=0)
        self._useless, self._grown, self._kinds, self._labels = (_Messages() for _ in range(4))
        self._worst = (-1, "")  # The most rejects of any file, and its path.
        # One odd document is no news, so files of one record each are judged together, by their sum.
        self._singles: Receipt | None = None
        self._single_files = 0
        self.add(receipts)

    def add(self, receipts: Sequence[Receipt]) -> None:
        """All the receipts of a file must come in one call."""
        self._total.update(summed := total(receipts))
        files, singles = _grouped(receipts), []
        for parts in files:
            if (rejected := sum([part.rejected for part in parts])) > self._worst[0]:
                self._worst = rejected, parts[0].slice.path
            if (records := rejected + _sound(parts)) == 1:
                singles += parts
            elif records:
                self._useless.extend([_useless(parts, parts[0].slice.path)])
        self._add_singles(singles)
        self._grown.extend(
            f"{parts[0].slice.path} grew while it was being read; the next run takes the rest"
            for parts in _grouped(each for each in receipts if each.grew)
        )
        self._kinds.extend(map(_unknown_kinds, files) if _has(summed, "unknown kind") else ())
        self._labels.extend(map(_labels_left, files) if _has(summed, "label left") else ())

    def _add_singles(self, receipts: list[Receipt]) -> None:
        self._single_files += len({each.slice.path for each in receipts})
        if both := [*filter(None, [self._singles]), *receipts]:
            useless = sum(each.useless for each in both)
            self._singles = Receipt(both[0].slice, counters=total(both), useless=useless)

    @property
    def counters(self) -> dict[str, Any]:
        return described(self._total)

    @property
    def warnings(self) -> list[str]:
        """For the files that someone should look at."""
        together = None
        if self._singles:
            path, others = self._singles.slice.path, self._single_files - 1
            name = f"{path} and {others:,} more files of one record" if others else path
            together = _useless([self._singles], name)
        rest = (line for each in (self._grown, self._kinds, self._labels) for line in each.shortened())
        return [*self._useless.shortened(together), *rest]

    def too_many_rejects(
        self, limit: float, folder: str, documents: int | None = None, excused: int = 0
    ) -> str | None:
        """The message for a job whose share of rejects passes `limit`. `documents` overrides the count.

        Skipped records are no part of the share, but for duplicates, which were sound documents. Nor are
        `excused` rejects.
        """
        summed = self.counters
        if documents is None:
            documents = summed["documents"] + summed["skipped_by_reason"].get("duplicate", 0)
        rejected = summed["rejected"] - excused
        tried = documents + rejected
        if not over_limit(rejected, documents, limit):
            return None
        reasons = ", ".join(f"{why}: {n:,}" for why, n in list(summed["rejected_by_reason"].items())[:3])
        return (
            f"{rejected:,} of {tried:,} records were rejected ({rejected / tried:.1%}; {reasons}), over the "
            f"limit of {limit * 100:g}%. {self._worst[1]} has the most. See {folder}/rejects-*.jsonl, then "
            "mend the input or raise --max-reject-share"
        )


def warnings(receipts: Sequence[Receipt]) -> list[str]:
    return Account(receipts).warnings


def _useless(parts: Sequence[Receipt], name: str) -> str | None:
    rejected = sum(part.rejected for part in parts)
    bad, records = rejected + sum(part.useless for part in parts), rejected + _sound(parts)
    if bad and bad >= _NEARLY_ALL * records:
        return f"{name}: {bad:,} of {records:,} new records were {_causes(parts)}"
    return None


def labels_left(receipts: Iterable[Receipt]) -> list[str]:
    return _Messages(map(_labels_left, _grouped(receipts))).shortened()


def _labels_left(parts: Sequence[Receipt]) -> str | None:
    return label_line(parts[0].slice.path, total(parts))


def label_line(path: str, counts: Counter[str]) -> str | None:
    """Which labels were taken for titles and which were left, with their spans; None if none was left."""
    taken, left = (
        ", ".join(f"{name} ({n:,})" for name, n in by_reason(counts, f"label {how}").items())
        for how in ("taken", "left")
    )
    advice = "--title-labels lists the labels to take"
    return (
        f"{path}: labels taken as titles: {taken or 'none'}; labels left: {left}. {advice}" if left else None
    )


def _unknown_kinds(parts: Sequence[Receipt]) -> str | None:
    if not (values := by_reason(total(parts), "unknown kind")):
        return None
    return (
        f"{parts[0].slice.path}: records that have no kind, as their value is not the name of one "
        f"({first_few(list(values))}): {sum(values.values()):,}. KIND=FILE gives a whole file one kind"
    )


def _sound(parts: Sequence[Receipt]) -> int:
    return sum([part.counters["documents"] + part.counters.get(DUPLICATES, 0) for part in parts])


def _causes(parts: Sequence[Receipt]) -> str:
    summed = counters(parts)
    causes = [
        f"{kind} ({', '.join(reasons)})"
        for kind in ("rejected", "unserved")
        if (reasons := summed[f"{kind}_by_reason"])
    ]
    if sum(part.useless for part in parts) > summed["unserved"]:
        causes.append("empty (has the text's field another name? --dry-run shows the fields)")
    return " or ".join(causes)


def over_limit(rejected: int, documents: int, limit: float) -> bool:
    """The one meaning of `--max-reject-share`."""
    return rejected > limit * (documents + rejected)
