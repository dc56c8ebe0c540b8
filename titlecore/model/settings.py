"""How an update is to go about its work."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from titlecore.model.store import FaultFinder, Store


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`counting` has those of the `CountOptions` that were given. The model remembers the others.

    `is_crowded` is as in `splits.plan`.
    """

    dictionary: str | None = None
    counting: Mapping[str, Any] = field(default_factory=dict)
    limit: int | None = None
    max_reject_share: float
    slots: int
    split_bytes: int | None = None
    is_crowded: bool = False
    find_faults: FaultFinder = Store.faults
