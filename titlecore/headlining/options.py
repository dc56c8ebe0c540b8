"""What a user can ask of headlining."""

from dataclasses import dataclass

from titlecore.errors import UsageError
from titlecore.given import option
from titlecore.headlining.methods import METHODS


@dataclass(frozen=True, kw_only=True)
class HeadlineOptions:
    method: str | None = option(
        None,
        "how to write headlines (default: the best that the model holds for each language)",
        choices=tuple(METHODS),
    )
    words: int | None = option(None, "how many title words to select (default: the mean title length)", "K")
    max_words: int | None = option(None, "the most words that a headline may have", "N")
    max_chars: int | None = option(None, "the most characters that a headline may have", "N")
    candidates: int | None = option(None, "also give up to N headlines with their scores", "N")

    def __post_init__(self) -> None:
        if self.method is not None and self.method not in METHODS:
            raise UsageError(f"unknown headline method {self.method!r}; choose from {', '.join(METHODS)}")
        for name in ("words", "max_words", "max_chars", "candidates"):
            value = getattr(self, name)
            if value is not None and (type(value) is not int or not 1 <= value < 2**31):
                raise UsageError(f"--{name.replace('_', '-')} must be a positive whole number, not {value!r}")
