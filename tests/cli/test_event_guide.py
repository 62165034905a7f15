"""The commands of the guide to events."""

import re
import shlex
import shutil

from tests.support import ROOT


def test_each_command_does_what_the_guide_says(tmp_path, muster):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    commands = re.findall(r"^muster (.*)", (ROOT / "docs/events.md").read_text("utf-8"), re.M)
    check, summary, sheet, page = (muster(*shlex.split(command)) for command in commands)
    assert (check.status, summary.status, sheet.status, page.status) == (0, 0, 1, 0)
    assert sum("Legal" in line for line in summary.out.splitlines()) == 2
    assert re.search(r"\d+ of 450 points", sheet.out)
    assert (tmp_path / "lists.html").read_text("utf-8").lower().startswith("<!doctype html>")
