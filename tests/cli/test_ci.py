"""The formats for CI services, and the jobs that the docs offer."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support import ROOT
from tests.support.repository import Repository, write
from tests.support.samples import army, edited, game, repriced

PAGE = (ROOT / "docs/ci.md").read_text("utf-8")
JOBS = dict(re.findall(r"```yaml\n# (\S+)\n(.*?)```", PAGE, re.DOTALL))
GITHUB, GITLAB = ".github/workflows/muster.yml", ".gitlab-ci.yml"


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
    assert len({issue["fingerprint"] for issue in before}) == 2
    assert [issue["fingerprint"] for issue in before] == [issue["fingerprint"] for issue in after]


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


@pytest.mark.parametrize(("name", "schema"), [(GITHUB, "github-workflows"), (GITLAB, "gitlab-ci")])
def test_a_job_is_valid(tmp_path, name, schema):
    command = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", f"vendor.{schema}"]
    subprocess.run([*command, write(tmp_path / name, JOBS[name])], check=True)


def on_github(project, fork, target):
    """Return the repository that the service clones, the job's commands, and its variables."""
    job = yaml.safe_load(JOBS[GITHUB])["jobs"]["check"]
    context = {"github.base_ref": target, "github.event.repository.default_branch": "main"}
    variables = {
        name: next(filter(None, map(context.get, re.findall(r"[\w.]+", expression))), "")
        for name, expression in job["env"].items()
    }
    return project, [step["run"] for step in job["steps"] if [*step] == ["run"]], variables


def on_gitlab(project, fork, target):
    """A fork's job runs in the fork, with none of the project's own variables."""
    variables = {"CI_DEFAULT_BRANCH": "main", "CI_PROJECT_URL": (fork or project).folder.as_uri()}
    if target:
        variables["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"] = target
        variables["CI_MERGE_REQUEST_PROJECT_URL"] = project.folder.as_uri()
    return fork or project, yaml.safe_load(JOBS[GITLAB])["muster"]["script"], variables


@pytest.mark.parametrize("service", [on_github, on_gitlab])
@pytest.mark.parametrize(
    ("target", "forked"), [(None, False), ("release", False), ("release", True)]
)
def test_a_job_fails_on_a_missed_bump(tmp_path, service, target, forked):
    project = Repository(tmp_path / "project")
    project.commit(game=game())
    fork = project.clone(tmp_path / "fork") if forked else None
    project.git("switch", "--create", "release")
    project.commit(game=game(version="2.0"))
    project.git("switch", "main")

    cloned, commands, variables = service(project, fork, target)
    runner = cloned.clone(tmp_path / "runner")
    runner.git("fetch", project.folder, target or "main")
    runner.git("checkout", "--detach", "FETCH_HEAD")
    install, *checking = commands
    assert "$" not in install, "A fork's pull request gets none of the project's variables."
    variables["PATH"] = f"{Path(sys.executable).parent}:/usr/bin:/bin"
    for version, status in ("2.0" if target else "1.0", 1), ("3.0", 0):
        runner.commit(game=repriced(55, version=version))
        done = subprocess.run(["sh", "-ec", "\n".join(checking)], cwd=runner.folder, env=variables)
        assert done.returncode == status


@pytest.mark.parametrize("branch", ["main", "work"])
def test_the_summary_on_github_tells_what_a_push_changed(tmp_path, branch):
    step = yaml.safe_load(JOBS[GITHUB])["jobs"]["check"]["steps"][-1]
    assert step["if"] == "${{ !cancelled() }}", "It is most wanted when the check has failed."
    assert step["env"] == {"BEFORE": "${{ github.event.before }}"}
    project = Repository(tmp_path / "project")
    before = project.commit(game=game())
    project.git("switch", "-C", branch)
    project.commit(game=repriced(55, version="1.1"))
    variables = {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "TARGET": "main",
        "BEFORE": before if branch == "main" else "0" * 40,
        "GITHUB_REF": f"refs/heads/{branch}",
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
    }
    runner = project.clone(tmp_path / "runner")
    subprocess.run(["sh", "-ec", step["run"]], cwd=runner.folder, env=variables, check=True)
    assert "50 → 55" in (tmp_path / "summary").read_text("utf-8")


@pytest.mark.parametrize(
    ("variables", "runs"),
    [
        ({"CI_COMMIT_BRANCH"}, True),
        ({"CI_COMMIT_BRANCH", "CI_OPEN_MERGE_REQUESTS"}, False),
        ({"CI_MERGE_REQUEST_IID", "CI_OPEN_MERGE_REQUESTS"}, True),
    ],
)
def test_gitlab_runs_one_pipeline_for_a_merge_request(variables, runs):
    def holds(rule):
        ways = ({*re.findall(r"\w+", way)} for way in rule["if"].split("||"))
        return any(way <= variables for way in ways)

    first = next(filter(holds, yaml.safe_load(JOBS[GITLAB])["muster"]["rules"]))
    assert (first.get("when") != "never") == runs
