"""The formats for CI services, and the jobs that the docs offer."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT
from tests.support.repository import Repository, write
from tests.support.samples import army, edited, game, repriced

PAGE = (ROOT / "docs/ci.md").read_text("utf-8")
JOBS = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))


def test_github_annotations_are_escaped(tmp_path, muster):
    write(tmp_path / "a,b:%\n::error::.json", edited(game(), '"name"', '"50%\\n::x": 1, "name"'))
    assert muster("check", "--format", "github").out == (
        "::error title=muster (unknown-key),file=a%2Cb%3A%25%0A%3A%3Aerror%3A%3A.json,"
        "line=1,endLine=1,col=19,endColumn=29::a,b:%25%0A::error::.json:1:19: "
        '"50%25\\u000a::x" is not a key of a catalogue, which '
        "takes code, name, version, units, detachment_types, min_detachments, max_detachments and "
        "constraints.\n"
    )


def test_gitlab_fingerprints_are_distinct_and_survive_other_edits(repository, muster):
    faulty = edited(game(), '"points": 60', '"points": -1').replace('"points": 50', '"points": -1')

    def issues(content):
        repository.write("data/game.json", content)
        return json.loads(muster("check", "--format", "gitlab", cwd=repository.folder / "data").out)

    before, after = issues(faulty), issues("\n\n" + faulty.replace("Marsh War", "War"))
    assert before[0]["location"] == {"path": "data/game.json", "lines": {"begin": 1}}
    assert after[0]["location"]["lines"] == {"begin": 3}
    assert len({one["fingerprint"] for one in before}) == 2
    assert [one["fingerprint"] for one in before] == [one["fingerprint"] for one in after]


def test_sarif(tmp_path, muster):
    write(tmp_path / "game.json", game())
    write(tmp_path / "my é.json", edited(army(name="🐉"), '"models": 6', '"models": 4'))
    [run] = json.loads(muster("check", "--format", "sarif").out)["runs"]
    [result] = run["results"]
    assert result["ruleId"] in {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20%C3%A9.json"
    assert run["columnKind"] == "unicodeCodePoints"
    assert (tmp_path / "my é.json").read_text("utf-8")[place["region"]["startColumn"] - 1] == "4"
    assert (
        result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "game.json"
    )


@pytest.mark.parametrize(
    ("name", "schema"),
    [(".github/workflows/muster.yml", "github-workflows"), (".gitlab-ci.yml", "gitlab-ci")],
)
def test_a_job_is_valid_and_fails_on_a_missed_bump(tmp_path, name, schema):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}"]
    subprocess.run([*command, write(tmp_path / name, JOBS[name])], check=True)

    origin = Repository(tmp_path / "origin")
    origin.commit(game=game())
    runner = origin.clone(tmp_path / "runner")
    runner.git("checkout", "--detach")
    script = "\n".join(
        re.findall(r"^\s*(?:- |run: )+((?:git|muster) .*)", JOBS[name], re.MULTILINE)
    )
    settings = {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "CI_DEFAULT_BRANCH": "main",
        "MAIN": "main",
    }
    for catalogue, status in (repriced(55), 1), (repriced(55, version="1.1"), 0):
        runner.commit(game=catalogue)
        assert (
            subprocess.run(["sh", "-ec", script], cwd=runner.folder, env=settings).returncode
            == status
        )
