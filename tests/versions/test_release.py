"""`muster release`, and what is said where nothing is published."""

import os

import pytest

from muster.check import Checker
from muster.cli.targets import find_targets
from muster.diff.report import report_page
from muster.errors import Refused
from muster.project.linking import Linker
from muster.project.source import Buffer
from muster.versions.bump import bump_outcome, plan_bumps
from muster.versions.comparing import Compared, change_reports
from muster.versions.folder_base import starting_point
from muster.versions.published import Published
from muster.versions.release import plan_release, publish
from muster.wording import render
from tests.support.client import Client, RequestFailed
from tests.support.folders import tell
from tests.support.repository import write
from tests.support.samples import army, game, repriced, text


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def club(tmp_path):
    write(tmp_path / "game.json", text(game(name="Märsh")).replace(", ", ",\r\n\t"))
    write(tmp_path / "fen.json", game(code="fen"))
    write(tmp_path / "lists/a.json", army())
    return tmp_path


def test_two_seasons_without_git(club, muster, check):
    before = files(club)
    assert muster("release").out.splitlines() == [
        "Published 2 catalogues.",
        "fen.json: 1.0 is copied to published/fen-1.0.json.",
        "game.json: 1.0 is copied to published/marsh-1.0.json.",
        'muster.toml now has base = "published".',
    ]
    assert files(club) == before | {
        "published/marsh-1.0.json": before["game.json"],
        "published/fen-1.0.json": before["fen.json"],
        "muster.toml": b'base = "published"\n',
    }
    assert muster("check", "--strict").out.endswith("no problems.\n")
    assert muster("release").out.startswith("Nothing new to publish.\n")

    write(club / "game.json", repriced(55))
    assert check().rules == {"game.json": ["version-not-bumped"]}
    assert "moved lists/a.json" in muster("bump").out
    assert "Reed Scouts 50 → 55" in muster("diff").out
    assert muster("release").out.splitlines() == [
        "Published 1 catalogue.",
        "fen.json: 1.0 is published already.",
        "game.json: 1.1 is copied to published/marsh-1.1.json.",
    ]
    assert muster("diff").out == "No changes in 2 catalogues since published.\n"
    write(club / "game.json", repriced(60, version="1.2"))
    assert "Reed Scouts 55 → 60" in muster("diff").out
    (club / "game.json").unlink()
    assert muster("diff").out.count("removed since") == 1
    assert "Marsh War 1.1" in muster("diff").out


@pytest.mark.parametrize(
    ("content", "settings", "reason"),
    [
        (repriced(55), "", "bump it first"),
        (repriced(55), '[rules]\nversion-not-bumped = "off"', "bump it first"),
        (repriced(-1, version="1.1"), "", '"points"'),
        (b"\xef\xbb\xbf" + text(game(version="1.1")).encode(), "", "byte-order mark"),
        (repriced(5000, version="1.1"), '[rules]\nprice-jump = "error"', "5000"),
    ],
)
def test_one_unfit_catalogue_stops_it_all(club, muster, content, settings, reason):
    write(club / "muster.toml", settings)
    muster("release")
    write(club / "fen.json", game(code="fen", version="1.1"))
    write(club / "game.json", content)
    before, run = files(club), muster("release")
    assert (run.status, files(club)) == (1, before)
    assert run.err.startswith("Nothing was published.\ngame.json: ")
    assert reason in run.err


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_the_setting_goes_above_the_headings(club, muster, start, ending):
    settings = b'[rules]\nprice-jump = "off" # \xc3\xa9\n'.replace(b"\n", ending)
    file = write(club / "muster.toml", start + settings)
    assert muster("release").status == 0
    assert file.read_bytes() == start + b'base = "published"' + ending + settings


@pytest.mark.parametrize("exists", [False, True])
def test_a_base_that_holds_nothing_yet(club, muster, exists):
    write(club / "muster.toml", 'base = "old/releases"')
    if exists:
        (club / "old/releases").mkdir(parents=True)
    assert "`muster release`" in muster("diff").err
    assert "`muster release`" not in muster("diff", "--base", "other").err
    assert muster("release", "fen.json").status == 0
    assert list(files(club / "old")) == ["releases/fen-1.0.json"]
    assert files(club)["muster.toml"] == b'base = "old/releases"'


def test_a_copy_under_another_name_counts(club, muster):
    write(club / "muster.toml", 'base = "released"')
    write(club / "released/spring.json", game(code="fen"))
    muster("release")
    assert sorted(files(club / "released")) == ["marsh-1.0.json", "spring.json"]


@pytest.mark.parametrize(
    ("other", "content"),
    [
        ("published/fen-1.0.json", "Notes"),
        ("published/fen-1.0.json", repriced(55, code="fen")),
        ("twin.json", repriced(55, code="fen")),
    ],
)
def test_no_file_is_replaced(club, muster, other, content):
    write(club / other, content)
    before = files(club)
    assert (muster("release").status, files(club)) == (1, before)


def test_an_archived_catalogue_is_published_only_when_named(club, muster):
    write(club / "archive/game.json", game(version="0.9"))
    assert "0.9" not in muster("release").out
    assert "marsh-0.9.json" in muster("release", "archive/game.json").out


@pytest.mark.parametrize(
    ("base", "advice"),
    [(None, "git tag"), ("main", "git tag"), ("origin/absent", "fetch"), ("fen.json", "a folder")],
)
def test_where_there_is_no_folder_to_copy_to(club, repository, muster, base, advice):
    write(club / "muster.toml", f'base = "{base}"' if base else "")
    repository.commit()
    before, run = files(club), muster("release")
    assert (run.status, advice in run.err, files(club)) == (2, True, before)


def test_with_no_catalogue(tmp_path, muster):
    assert (muster("release").status, files(tmp_path)) == (2, {})


@pytest.mark.parametrize("command", ["bump", "diff"])
def test_where_nothing_is_published_the_command_is_named(club, muster, command):
    run = muster(command)
    assert (run.status, run.out) == (2, "")
    assert "Nothing is published" in run.err and "`muster release`" in run.err


def project_at(folder):
    [project] = find_targets([str(folder)]).sources
    return project


@pytest.fixture
def since_start(club, monkeypatch):
    """Gives the project as it is now, compared with how it was, as an editor has it."""
    monkeypatch.chdir(club)
    start = starting_point(project_at(club))

    def compared():
        project = project_at(club)
        return Compared(Linker(project), Published(project, start=start), project.sources())

    return compared


def test_with_no_change_since_the_start_nothing_is_called_unchanged(since_start):
    page = render(report_page(change_reports(since_start())), markdown=False)
    outcome = bump_outcome(plan_bumps(since_start()))
    assert page.startswith("Nothing is published") and "No changes" not in page
    assert "Mark as Published" in outcome and "Nothing to bump" not in outcome


def test_closed_moved_new_and_deleted_catalogues_since_the_start(club, since_start):
    (club / "game.json").unlink()
    (club / "fen.json").unlink()
    write(club / "moved.json", repriced(55))
    write(club / "moor.json", game(code="moor"))
    reports = change_reports(since_start(), [str(club)])
    assert [(report.code, report.status) for report in reports] == [
        ("fen", "removed"),
        ("moor", "added"),
        ("marsh", "changed"),
    ]
    assert "since the editor started" in render(report_page(reports), markdown=False)
    outcome = bump_outcome(plan_bumps(since_start()))
    assert outcome.startswith("Bumped moved.json to 1.1, and moved 1 list.\nNothing is published")


def test_each_twin_is_compared_with_its_own_start(tmp_path):
    write(tmp_path / "north/game.json", game())
    write(tmp_path / "south/game.json", repriced(55))
    project = project_at(tmp_path)
    published = Published(project, start=starting_point(project))
    for source in project.sources():
        assert published.baseline_of(source).check(source.required_catalogue) == []


def test_unsaved_changes_are_not_published(club):
    project, path = project_at(club), str(club / "game.json")
    project.buffers[path] = Buffer(path, text(repriced(55)))
    compared = Compared(Linker(project), Published(project), project.sources())
    with pytest.raises(Refused, match="save it first"):
        publish(plan_release(compared, Checker(compared.linker).diagnostics))


def test_a_published_copy_repeats_no_warning(club, muster, check):
    write(club / "game.json", repriced(55, detachment_types=game()["detachment_types"][:1]))
    before = check().rules
    muster("release")
    assert check().rules == before != {}


def test_a_table_counts_where_its_rule_is_an_error(club, muster):
    write(club / "prices.csv", "catalogue,unit,points\nmarsh,scouts,55\n")
    write(club / "muster.toml", 'tables = ["prices.csv"]\n[rules]\ntable-mismatch = "error"')
    assert muster("release").status == 1


def test_the_editor_without_git_from_its_start_to_a_release(club, check):
    file, fen = club / "game.json", club / "fen.json"
    with Client(club) as server:
        answer = server.request("muster/changes", {})
        assert answer["canPublish"] and "No changes" not in answer["markdown"]
        write(fen, repriced(55, code="fen"))
        moor = write(club / "moor.json", game(code="moor"))
        tell(server)
        server.expect(fen, "version-not-bumped")
        server.open(moor)
        assert server.replace(moor, '"points": 50', '"points": 55') == []
        server.save(moor)
        server.close(moor)
        server.open(file)
        server.replace(file, '"points": 50', '"points": 55')
        server.save(file)
        server.close(file)
        server.expect(file, "version-not-bumped")
        assert server.request("muster/changes", {})["markdown"].count("50 → 55") == 2

        write(file, repriced(55, version="1.1"))
        write(fen, game(code="fen"))
        assert server.request("muster/release", {})["message"].startswith("Published 3")
        write(moor, game(code="moor"))
        tell(server)
        [found] = server.expect(moor, "version-not-bumped")
        assert found["message"].endswith("since published.")
        assert not server.request("muster/changes", {})["canPublish"]
    assert check().rules["moor.json"] == ["version-not-bumped"]


def test_the_editor_publishes_nothing_while_the_settings_are_broken(club):
    write(club / "muster.toml", 'base = "released"\nexclude = 5')
    before = files(club)
    with Client(club) as server, pytest.raises(RequestFailed, match="exclude"):
        server.request("muster/release", {})
    assert files(club) == before


def test_with_another_base_the_published_copies_are_still_copies(club, muster):
    muster("release")
    write(club / "game.json", repriced(55, version="1.1"))
    muster("release")
    base, copies = ("--base", "published/marsh-1.0.json"), files(club / "published")
    notes = muster("diff", *base).out
    assert "1.0 → 1.1 (game.json)" in notes and "(published/" not in notes
    write(club / "other.json", repriced(60, version="1.1"))
    muster("bump", "--base", "other.json")
    assert files(club / "published") == copies


@pytest.mark.parametrize(
    ("first", "second", "ages"),
    [
        ("1.0-beta", "1.0", (0, 60)),
        ("1.0-beta2", "1.0-rc1", (0, 60)),
        ("season-9", "season-10", (0, 60)),
        ("spring", "autumn", (60, 0)),
        ("2027-Spring", "2027-Autumn", (60, 0)),
    ],
)
def test_the_latest_copy_goes_by_its_version_and_among_words_by_its_date(
    club, muster, first, second, ages
):
    for points, version, age in zip((50, 55), (first, second), ages, strict=True):
        write(club / "game.json", repriced(points, version=version))
        muster("release")
        os.utime(club / f"published/marsh-{version}.json", (1e9 - age,) * 2)
    write(club / "game.json", repriced(60, version="1.1"))
    assert "Reed Scouts 55 → 60" in muster("diff").out
