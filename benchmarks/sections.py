"""The command line of a benchmark that has several sections, each a function of the folder of corpora."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

Section = Callable[[Path], None]


def run(description: str | None, usual: Sequence[Section], on_request: Sequence[Section] = ()) -> None:
    sections = {each.__name__: each for each in (*usual, *on_request)}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder that holds zh/ and ja/")
    parser.add_argument("sections", nargs="*", help=f"some of {', '.join(sections)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - sections.keys():
        parser.error(f"unknown section {min(unknown)!r}; choose from {', '.join(sections)}")
    for section in [sections[name] for name in arguments.sections] or usual:
        section(arguments.data)
