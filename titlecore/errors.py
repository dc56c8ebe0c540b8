"""Errors whose message is all that a user needs to see."""


class TitlecoreError(Exception):
    """The work failed. On the command line: the message, and exit status 1."""


class UsageError(TitlecoreError, ValueError):
    """The call was wrong. On the command line: the message, and exit status 2."""


class ModelError(TitlecoreError):
    """A model is damaged, of a newer format, or being updated by another process."""
