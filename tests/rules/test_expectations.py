"""Lists as tests."""

import pytest

from tests.support.client import Client
from tests.support.repository import write
from tests.support.samples import army, game


@pytest.fixture
def expecting(tmp_path):
    """A list of 132 points that breaks a constraint."""
    write(tmp_path / "game.json", game())
    write(tmp_path / "tests/dear-hero.json", army(points_limit=239))
    return lambda entry, name="tests/dear-hero.json": write(
        tmp_path / "muster.toml", f"[expect.'{name}']\n{entry}"
    )


@pytest.mark.parametrize("name", ["tests/dear-hero.json", "./tests\\dear-hero.json"])
@pytest.mark.parametrize("points", ["", "points = 132"])
def test_a_list_that_gives_its_expected_result_is_silent(expecting, check, name, points):
    expecting(f'rules = ["constraint"]\n{points}', name)
    assert (check("--strict").status, check().rules) == (0, {})


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (
            "rules = []",
            'Expected a legal list, but got a list that breaks "constraint". The "hero"',
        ),
        (
            'rules = ["slot", "constraint"]',
            'Expected a list that breaks "constraint" and "slot", but got a list that breaks "con',
        ),
        (
            'rules = ["constraint"]\npoints = 130',
            'Expected a list of 130 points that breaks "constraint", but got a list of 132 points',
        ),
    ],
)
def test_any_difference_is_one_error(expecting, check, entry, message):
    expecting(entry)
    [found] = check().files["tests/dear-hero.json"]["diagnostics"]
    assert (found["rule"], found["severity"]) == ("expectation", "error")
    assert found["message"].startswith(message)


def test_an_entry_with_only_points_excuses_no_rule(expecting, check, tmp_path):
    expecting("points = 132")
    [found] = check().files["tests/dear-hero.json"]["diagnostics"]
    assert found["message"].startswith(
        'Expected a legal list of 132 points, but got a list of 132 points that breaks "constraint"'
    )
    write(tmp_path / "tests/dear-hero.json", army())
    assert check().rules == {}
    expecting("points = 1")
    assert check().rules == {"tests/dear-hero.json": ["expectation"]}


def test_a_test_that_does_not_load_fails(expecting, check, tmp_path):
    expecting('rules = ["constraint"]')
    write(tmp_path / "tests/dear-hero.json", army(points_limit=239, note=1))
    assert check().rules == {"tests/dear-hero.json": ["unknown-key"]}


@pytest.mark.parametrize(
    ("entry", "name", "reason"),
    [
        ("rules = []", "tests/absent.json", "no list"),
        ("rules = []", "game.json", "no list"),
        ('rules = ["constraints"]', "tests/dear-hero.json", 'did you mean "constraint"'),
        ('rules = ["syntax"]', "tests/dear-hero.json", "not a rule that a list can break"),
        ("point = 1", "tests/dear-hero.json", "point"),
        ("", "tests/dear-hero.json", "needs"),
    ],
)
def test_a_bad_entry_is_a_configuration_error(expecting, muster, entry, name, reason):
    expecting(entry, name)
    run = muster("check")
    assert (run.status, reason in run.err) == (2, True)


def test_it_follows_the_catalogue_as_it_is_edited(expecting, tmp_path):
    expecting('rules = ["constraint"]')
    catalogue, test = tmp_path / "game.json", tmp_path / "tests/dear-hero.json"
    with Client(tmp_path) as server:
        server.open(catalogue)
        server.replace(catalogue, '"max_percent": 25', '"max_percent": 50')
        [found] = server.expect(test, "expectation")
        assert found["message"].endswith("but got a legal list.")
        server.replace(catalogue, '"max_percent": 50', '"max_percent": 25')
        server.expect(test)
        test.unlink()
        [found] = server.expect(tmp_path / "muster.toml", "bad-configuration")
        assert "tests/dear-hero.json" in found["message"]


@pytest.mark.parametrize(
    ("config", "advice"),
    [
        ('tables = "a.csv"', '"tables" must be written like this: tables = ["points/*.csv"]'),
        (
            '[rules]\nslot = "off"\ntables = ["a.csv"]',
            '"tables" must stand above all the [headings]',
        ),
        ('[expect."a.json"]\npoints = 1\nbase = "main"', '"base" must stand above all'),
        ('[expect."a.json"]\nrules = "slot"', '"a.json" under [expect] must be written like this'),
    ],
)
def test_a_misshapen_setting_is_explained_in_plain_words(tmp_path, muster, config, advice):
    write(tmp_path / "muster.toml", config)
    assert advice in muster("check").err
