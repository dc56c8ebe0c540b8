import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real corpora, which is no part of the project."""
    folder = Path(os.environ.get("TITLECORE_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no real corpora at {folder}; set TITLECORE_DATA")
    return folder
