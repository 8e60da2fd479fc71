"""The manual's commands and examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from despam.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
# Those that need a server, an installer or the reader's own files are covered by other tests.
RUNNABLE = [ROOT / name for name in ("README.md", "docs/filter.md", "docs/workbench.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def run(*command):
        environment = {**os.environ, "PATH": path}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_commands_run(run, page):
    assert blocks(page, "sh")
    for block in blocks(page, "sh"):
        run("sh", "-ec", block)


def test_the_readme_shows_real_output(run):
    [session] = blocks(ROOT / "README.md", "console")
    for command, output in re.findall(r"^\$ (.*)\n((?:[^$\n].*\n)*)", session, re.M):
        assert run("sh", "-c", command).strip() == output.strip()


@pytest.mark.parametrize(
    "name", ["README.md", "docs/filter.md", "docs/models.md", "docs/store.md", "docs/workbench.md"]
)
def test_the_python_runs(run, tmp_path, name):
    assert blocks(ROOT / name, "python")
    for block in blocks(ROOT / name, "python"):
        (tmp_path / "example.py").write_text(block, "utf-8")
        run(sys.executable, "example.py")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_every_command_and_option_is_in_the_manual(name):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    options = [parameter.opts for parameter in main.get_command(None, name).params]
    assert f"despam {name}" in manual
    for names in options:
        is_option = names[0].startswith("-")
        assert not is_option or any(each in manual for each in names), names
