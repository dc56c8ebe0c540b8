"""Gathers what `run.json` and the closing summary say of the files of an update, wave by wave."""

from collections import defaultdict
from typing import Any

from titlecore.corpus import accounts
from titlecore.corpus.accounts import Account
from titlecore.model import first_pass
from titlecore.model.update import Update
from titlecore.run_file import GrowingList

_TRUNCATED_NAMED = 10


class CountReport:
    """`told` has the paths by what became of them, and `truncated` the first few such items of `files`."""

    def __init__(self) -> None:
        self.account, self.by_role = Account(), defaultdict[str, Account](Account)
        self.files, self.told = GrowingList(), defaultdict[str, GrowingList](lambda: GrowingList(depth=2))
        self.truncated: list[dict[str, Any]] = []

    def add(self, update: Update) -> None:
        """The update has been through its first pass."""
        self.account.add(update.receipts)
        for role, receipts in first_pass.by_role(update.receipts).items():
            self.by_role[role].add(receipts)
        self.files.extend(files := accounts.by_file(update.receipts))
        self.truncated = [*self.truncated, *(file for file in files if file["truncated"])][:_TRUNCATED_NAMED]
        for what, paths in update.changes.told.items():
            self.told[what].extend(paths)
