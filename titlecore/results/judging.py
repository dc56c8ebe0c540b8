"""Finds the records that a run answers for, in the ledger and in its groups, and judges their rejects."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from titlecore.corpus.accounts import Account
from titlecore.results import grouping
from titlecore.results.folder import OutputFolder
from titlecore.results.ledger import Ledger


class Verdict(NamedTuple):
    """`new` is the account of this run's records. `failed` is what the ledger's list is to be from now on."""

    new: Account
    too_many_rejects: str | None
    failed: list[str]


def judge(book: Ledger, limit: float, folder: OutputFolder) -> Verdict:
    """A mere retry of a night that failed must not look like a good night, while its files are there.

    The half-written last line of a growing log is no fault: it is read again.
    """
    is_retry, account, unfinished = not book.unjudged, Account(), 0
    judged = book.failed if is_retry else book.unjudged
    gone = {each.key for entry in book.entries for each in entry.readings}
    gone -= {each.key for entry in book.entries if not entry.is_gone for each in entry.readings}
    for share in _shares(book, judged, folder):
        keys, readings = set(share.unjudged), share.readings
        if is_retry:
            keys &= {each.key for entry in share.entries if not entry.is_gone for each in entry.readings}
        receipts = [each for part in share.present for each in part.receipts if each.slice.reading in keys]
        account.add(receipts)
        rejected = {each.slice.reading for each in receipts if each.rejected}
        unfinished += sum(readings[key].is_open for key in rejected)
    failure = account.too_many_rejects(limit, folder.path, excused=unfinished)
    failed = [key for key in judged if not (is_retry and key in gone)] if failure else []
    return Verdict(Account() if is_retry else account, failure, failed)


def _shares(book: Ledger, keys: list[str], folder: OutputFolder) -> Iterator[Ledger]:
    """Ledgers whose `unjudged` add up to `keys`: that of the loose entries, and one for each group."""
    yield replace(book, unjudged=keys)
    wanted = set(keys)
    for part in book.present:
        if aliases := [alias for alias in (part.group.aliases if part.group else ()) if alias in wanted]:
            share = Ledger(book.job, parts=[opened := replace(part)], unjudged=aliases)
            grouping.take_out(share, opened, folder)
            yield share
