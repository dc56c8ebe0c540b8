"""The installed product, away from the checkout."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.corpora import ROOT, SAMPLE, results

pytestmark = pytest.mark.slow


def run(*command, **more):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def without_write_access(folder):
    """Returns what to put before a command, since root may otherwise write anywhere."""
    for path in [folder, *folder.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)
    return ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (os.getuid() == 0)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_a_read_only_install_runs_a_job_beside_packages_of_the_same_names(tmp_path, way):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    source = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        # Through the source distribution, which must therefore be complete too.
        run("git", "clone", "-q", ROOT, tmp_path / "clone")
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", tmp_path / "clone")
        [source] = (tmp_path / "dist").glob("*.whl")
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    # The dependencies are borrowed from this environment. Its own editable titlecore is not.
    packages = Path(run(python, "-c", "import site; print(site.getsitepackages()[0])").stdout.strip())
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    home = tmp_path / "home"
    for name in ("pipelines", "transforms"):
        (home / name).mkdir(parents=True)
        (home / name / "__init__.py").write_text("raise SystemExit('the wrong package')")
    shutil.copy(SAMPLE / "summaries.jsonl", home)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    assert run(
        python, "-c", "import titlecore; print(titlecore.__file__)", cwd=home, env=environment
    ).stdout.startswith(str(packages))
    flags = ["summaries.jsonl", "-o", "out", "--method=rules", "--workers=2", "--split-bytes=4000"]
    environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    command = [*without_write_access(packages), tmp_path / "env/bin/titlecore", "tag", *flags, "--overwrite"]
    first, second = (run(*command, cwd=home, env=environment).stderr for _ in range(2))
    assert "Compiling" in first and "Compiling" not in second
    assert any((tmp_path / "cache").rglob("*.nbc")) and not any(packages.rglob("*.nbc"))
    found = results(home / "out")
    assert len(found) == 70 and any(row["titles"] for row in found.values())
    assert (packages / "titlecore/demo/catalogue.txt").exists()
