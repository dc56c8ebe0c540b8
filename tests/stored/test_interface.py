"""Nothing that was released may go or change. `interface.py` says how a release's promises are listed."""

from pathlib import Path

from tests.stored.interface import promises


def test_every_promise_of_every_release_is_kept():
    lists = Path(__file__).parent.glob("interface-*.txt")
    released = {line for path in lists for line in path.read_text(encoding="utf-8").splitlines()}
    broken = sorted(released - promises())
    assert released and not broken, "\n".join(["These no longer hold:", *broken])
