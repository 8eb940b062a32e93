"""The docs' commands, run in the demo's project, and their links and tables held to the code."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from reelier_tui.cli.main import main
from reelier_tui.demo.finish import JOBS, compile_job, finish
from reelier_tui.demo.project import scratch_project
from tests.support.world import REELIER

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def commands(page, kind):
    blocks = re.findall(rf"(?ms)^```(?:{kind})\n(.*?)^```", PAGES[page].read_text())
    lines = re.findall(r"(?m)^(?:\$ )?(reelier .*)", "".join(blocks))
    return [shlex.split(re.split(r" [>|] ", line)[0], comments=True)[1:] for line in lines]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "console")])
def test_the_commands_run(page, home):
    with scratch_project() as demo:
        for name in JOBS:
            finish(compile_job(demo, name))
        shutil.copytree(demo.transcripts, home / ".claude/projects/atlas")
        shutil.copy(demo.mcp_config, home / ".claude.json")
        for args in commands(page, "console"):
            args = [os.path.expanduser(arg) for arg in args]
            done = subprocess.run([*REELIER, *args], cwd=demo.root, capture_output=True, text=True)
            assert done.returncode == 0, f"{args}\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page, "text")])
def test_commands_that_need_a_terminal_or_an_account_have_real_flags(page, capsys):
    for args in commands(page, "text"):
        assert main([args[0], "--help"]) == 0
        known = capsys.readouterr().out
        assert [arg for arg in args if arg.startswith("--") and arg not in known] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", PAGES[page].read_text())
    ):
        path = PAGES[page].parent / (target or page)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_page_of_keys_is_up_to_date():
    assert PAGES["keys.md"].read_text() == runpy.run_path(str(ROOT / "docs/make_keys.py"))["page"](), "run make keys"
