"""The languages that can be tagged. A new one is a file with its profile, and a line in this table."""

from titlecore.tagging.languages.chinese import CHINESE
from titlecore.tagging.languages.japanese import JAPANESE

LANGUAGES = {language.code: language for language in (CHINESE, JAPANESE)}
FIRST = CHINESE.code  # What a model holds of this one has no language in its name.


def stored_name(name: str, code: str) -> str:
    """The name of a language's own part of a model, such as `tagging-ja`."""
    return name if code == FIRST else f"{name}-{code}"
