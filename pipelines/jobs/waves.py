"""What the jobs share for working through very many files."""

import itertools
from collections.abc import Sequence

from pipelines.console import Console
from pipelines.runners.session import Session
from pipelines.runners.startup import import_beam
from titlecore.corpus.splits import Slice
from titlecore.corpus.survey import Seen, Stretch, Surveyor
from titlecore.file_info import FileInfo, rows_of
from titlecore.kernels.jit import Array

_MOST_CHECKED = 200


def to_check(listed: Sequence[FileInfo], named: set[str]) -> list[Slice]:
    """All that `splits.check_inputs` looks at: the first files named one by one, and the first others."""
    alone = itertools.islice((row for row in rows_of(listed) if row[0] in named), _MOST_CHECKED)
    others = itertools.islice((row for row in rows_of(listed) if row[0] not in named), _MOST_CHECKED)
    return [Slice.whole(FileInfo(*row)) for row in (*alone, *others)]


def tell_wave(console: Console, number: int, count: int) -> None:
    if count > 1:
        console.say(f"Wave {number:,} of {count:,}.")


def surveyor(session: Session, scratch: str) -> Surveyor:
    """It has the workers look at the unknown files."""

    def survey(stretches: Sequence[Stretch], missing_heads: Array) -> list[Seen]:
        import_beam()
        from transforms.survey import SurveyFiles

        stage = SurveyFiles(missing_heads=missing_heads, files=session.files)
        return session.run(stretches, lambda each: each | stage, scratch=scratch)

    return survey
