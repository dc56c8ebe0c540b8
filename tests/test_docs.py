"""The manual's examples run as they stand, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pipelines.parsing import parse
from tests.corpora import ROOT, SAMPLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.slow
@pytest.mark.parametrize(("page", "language"), [("docs/python.md", "python"), ("docs/commands.md", "sh")])
def test_examples_run(tmp_path, page, language):
    shutil.copytree(SAMPLE, tmp_path / "titlecore/demo", ignore=shutil.ignore_patterns("*.py", "__pycache__"))
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    interpreter = [sys.executable, "-P", "-c"] if language == "python" else ["bash", "-eo", "pipefail", "-c"]
    for code in blocks(page, language):
        subprocess.run([*interpreter, code], cwd=tmp_path, env=environment, check=True)
    assert "titles" in next(
        (tmp_path / "demo-output").glob("**/*tags*/part-*" if language == "sh" else "tags-*")
    ).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.toml")), ids=lambda path: path.name)
def test_every_config_file_serves_every_job(config):
    for command in ("count", "train", "tag", "headline"):
        assert parse([command, "--config", str(config), "--model", "m"])[1].model == "m"
