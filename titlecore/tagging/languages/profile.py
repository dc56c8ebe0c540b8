"""The profile of a language: all that tagging needs to know of it. Its marks and words match folded text."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from titlecore.text.dictionary import Dictionary

NEVER = "(?!)"  # A pattern that matches nothing.
WordLists = Mapping[str, str]  # Each value is a list of words, with spaces between them.


@dataclass(frozen=True, kw_only=True)
class Writing:
    """How text is folded and cut into words. A model stores the tables that follow from this.

    `variants` gives the characters that fold to others, beyond width and case. The letters of `syllabaries`,
    which are `regex` classes, are cut by the dictionary as Han characters are. `edition` gives the versions
    of the packages that the tables come from.
    """

    dictionary: Callable[[], Dictionary]
    variants: Callable[[], Mapping[str, str]]
    edition: Callable[[], str]
    syllabaries: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Marks:
    """A pair is a string of an opening mark and its closing mark. The first pair of a kind is the usual one.

    Each pair of `brackets` has the log odds that it adds to a quotation: inside a sentence, at its start, and
    on its own. Writers who quote with `strict_quotations` are expected to use title marks for titles.
    `quoted_beside_titles` is added to the log odds of a quotation in a document that has title marks.
    """

    titles: tuple[str, ...]
    quotations: tuple[str, ...]
    brackets: Mapping[str, tuple[float, float, float]]
    strict_quotations: tuple[str, ...] = ()
    quoted_beside_titles: float
    comma: str = ""  # As it is written, if it is not the comma of Latin script or its wide form.


@dataclass(frozen=True, kw_only=True)
class Dialogue:
    """What is no title, whatever its marks. With `nests`, title marks in a quotation may be a second one.

    - `speech` after a quotation makes it speech, as a colon before it does. In title marks, the text must
      also match `spoken`.
    - `source` after title marks makes a headline in a list of sources, unless the text before them matches
      `in_a_sentence`.
    - `reading` matches a quotation, from the character before it, that only tells how a word is read.
    """

    nests: bool = False
    speech: str | None = None
    spoken: str = NEVER
    source: str | None = None
    in_a_sentence: str = NEVER
    reading: str | None = None


@dataclass(frozen=True, kw_only=True)
class Characters:
    """Each field lists the characters that play one part."""

    list_joiners: str  # The last character between two members of a list.
    title_joints: str  # Between a title and its subtitle.
    possessive: str
    copula: str  # After the subject of a sentence.
    and_other: str
    sequel_starts: str  # After a title, in the name of its sequel.
    law_ends: str
    periodical_ends: str
    newspaper: str  # Ends the name of a periodical, where it is a word by itself.


@dataclass(frozen=True, kw_only=True)
class OtherNames:
    """Patterns for the words that bring in another name of a work."""

    translated_as: str  # Its name in another region or language.
    also_named: str  # These bring in the other names of people too.
    hereafter: str
    in_every_label: str  # Those three always have one of these characters, which are quicker to look for.
    named_as: str  # Between a label and the name.
    named_where: str = ""  # Before a label.
    in_a_language: str
    no_name: str = NEVER  # After a label, these begin no name.
    related_work: str  # These bring in another work.


@dataclass(frozen=True, kw_only=True)
class KindWords:
    """A key lists the kinds that its words allow. The longest word wins, and those under "" only hide others.

    The nouns name the kind just before or just after a title, and the `endings` of names leave little doubt.
    The hints are weaker signs in the same three places. `topics` are the talk round each kind of work,
    wherever they stand. Each has two characters or more, and such `nouns_before` count too.
    """

    nouns_before: WordLists
    nouns_after: WordLists
    endings: WordLists
    hints_before: WordLists
    hints_after: WordLists
    hint_endings: WordLists
    topics: WordLists


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    """`cue_words` are classes of words that say what kind of thing a name stands for.

    Training learns what each class is worth, and `learned/features.py` names the classes that it relies on.
    `periodical_name` is a pattern for the end of such a name as it is written, before folding.
    `unmarked_titles` finds the names that writers leave unmarked by custom, which training takes for titles.
    """

    code: str
    name: str
    writing: Writing = field(repr=False)
    marks: Marks = field(repr=False)
    dialogue: Dialogue = field(repr=False)
    characters: Characters = field(repr=False)
    other_names: OtherNames = field(repr=False)
    cue_words: WordLists = field(repr=False)
    kinds: KindWords = field(repr=False)
    periodical_name: str = field(repr=False)
    unmarked_titles: str | None = field(default=None, repr=False)
