"""The feature templates of a model with hashed features, such as "the word before".

A template's number is hashed with its value to find a row of weights. So a template keeps its name and its
number for good, and one whose meaning changes needs new ones.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from titlecore.arrays import Arrays
from titlecore.kernels.jit import Array
from titlecore.learning import feature_names


class Templates:
    """The templates of one model. A row describes a piece of text, and each template has columns in it."""

    def __init__(self, model: str) -> None:
        self._stored_names, self._stored_numbers = f"{model}_templates", f"{model}_template_numbers"
        self.numbers: dict[str, int] = {}
        self.columns: dict[str, range] = {}
        self.column_numbers: list[int] = []

    def add(self, name: str, *numbers: int, slots: int = 1) -> int:
        """Gives a template the next columns, and returns its first. It has `slots` values for each number.

        A template for both sides of a span has a number for each. Its columns alternate between the sides.
        """
        if name in self.numbers or set(numbers) & set(self.column_numbers):
            raise ValueError(f"the template {name!r} needs a name and a number of its own")
        first = len(self.column_numbers)
        self.column_numbers += numbers * slots
        self.numbers[name], self.columns[name] = numbers[0], range(first, len(self.column_numbers))
        return first

    def named(self, numbers: Iterable[int]) -> dict[str, int]:
        """The templates that have these numbers. One that has left the code is named by its number."""
        names = {number: name for name, number in self.numbers.items()}
        return {names.get(number, f"template {number}"): number for number in numbers}

    def arrays(self, numbers: Mapping[str, int] | None = None) -> Arrays:
        """What is stored with weights that were fitted to these templates, or else to those of `numbers`."""
        numbers = self.numbers if numbers is None else numbers
        return {
            self._stored_names: feature_names.pack(list(numbers)),
            self._stored_numbers: np.array(list(numbers.values()), np.int64),
        }

    def untrained_columns(self, learned: Arrays) -> Array:
        """The columns of templates that a model lacks. Their hashes would find other templates' weights."""
        names = feature_names.unpack(learned[self._stored_names])
        stored = zip(names, learned[self._stored_numbers].tolist(), strict=True)
        feature_names.refuse_missing(name for name, number in stored if self.numbers.get(name) != number)
        untrained = [column for name in self.columns if name not in names for column in self.columns[name]]
        return np.array(untrained, np.int64)
