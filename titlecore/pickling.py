"""Quick pickles of the records that a job has for each input file."""

import copyreg
import dataclasses
import operator
from typing import Any, TypeVar

T = TypeVar("T", bound=type[Any])


def by_fields(cls: T) -> T:
    """Pickles a dataclass as a call of its class. A frozen one with slots lists its fields each time."""
    values = operator.attrgetter(*(each.name for each in dataclasses.fields(cls)))
    copyreg.pickle(cls, lambda record: (cls, values(record)))
    return cls
