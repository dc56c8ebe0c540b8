import io
import sys
import time

import pytest

from pipelines import console
from titlecore.storage import LOCAL


def test_progress_has_a_rate_and_the_time_left():
    assert console.figures(0.25, 5000, 10) == "25%, 5,000 documents, 500 a second, 30 s left"


@pytest.fixture
def watch_progress(tmp_path, monkeypatch):
    """Gives all that is written to standard error, once that has told of two workers' notes."""
    LOCAL.write_json(f"{tmp_path}/0", [10, 2000])
    LOCAL.write_json(f"{tmp_path}/1", [15, 3000])
    (tmp_path / ".unfinished-0").write_text("[1")
    monkeypatch.setattr(console, "_SECONDS_BETWEEN_LINES", 0.01)
    for name, value in {"TERM": "xterm", "COLUMNS": "80", "FORCE_COLOR": "1"}.items():
        monkeypatch.setenv(name, value)

    def watch(*, terminal):
        screen = io.StringIO()
        screen.isatty = lambda: terminal
        monkeypatch.setattr(sys, "stderr", screen)
        with console.Console().progress("tag", 100, str(tmp_path), LOCAL):
            for _ in range(3000):
                if "25%, 5,000 documents" in screen.getvalue():
                    break
                time.sleep(0.01)
        return screen.getvalue()

    return watch


def test_piped_progress_is_plain_lines(watch_progress):
    lines = watch_progress(terminal=False).splitlines()
    assert lines
    assert all(line.startswith("tag: 25%, 5,000 documents, ") and line.isprintable() for line in lines)


def test_a_terminal_gets_a_bar_that_is_erased_at_the_end(watch_progress):
    written = watch_progress(terminal=True)
    assert "━" in written
    assert written.index("\x1b[?25h") < written.index("25%, 5,000 documents"), "the cursor must stay in sight"
    assert written.endswith("\x1b[2K")
