"""Price lists that were pasted from a PDF."""

import json

import pytest

from tests.support.repository import write

BEFORE = {"marshal": 70, "deckhands": (50, 4), "glass": 15, "other marshal": 70}
AFTER = {"marshal": 75, "deckhands": (55, 5), "glass": 20, "other marshal": 70}
LIST = """\
TIDEWRACK: WAR ON THE DROWNED COAST
Harbour Marshal
1 model ................. 75 pts
Deckhands
10 models ......... (-5) 55 pts
20 models ............. 105 pts
Storm glass ............ 20 pts
14
"""


def catalogue(code, name, *units):
    types = [{"code": "host", "name": "Host", "slots": [{"category": "troops"}]}]
    units = [unit | {"categories": ["troops"]} for unit in units]
    return {"code": code, "name": name, "version": "1", "units": units, "detachment_types": types}


@pytest.fixture
def pasted(muster, tmp_path):
    """Applies a price list to two catalogues, and gives the run and the prices after it."""
    marshal = {"code": "marshal", "name": "Harbour Marshal", "points": 70}
    glass = {"code": "glass", "name": "Storm glass", "points": 15}
    hands = {"code": "hands", "name": "Deckhands", "points": 50, "points_per_model": 4}
    hands |= {"min_models": 10, "max_models": 20}
    hands["option_groups"] = [{"code": "kit", "name": "Kit", "options": [glass]}]
    title = "Tidewrack: War on the Drowned Coast"
    files = [
        write(tmp_path / "tide.json", catalogue("tide", title, marshal, hands)),
        write(tmp_path / "marsh.json", catalogue("marsh", "Marsh War", marshal)),
    ]

    def run(content, *options):
        (tmp_path / "prices.txt").write_bytes(content.encode())
        done = muster("table", "apply", "prices.txt", *options)
        (marshal, hands), (other,) = (json.loads(file.read_bytes())["units"] for file in files)
        return done, {
            "marshal": marshal["points"],
            "deckhands": (hands["points"], hands["points_per_model"]),
            "glass": hands["option_groups"][0]["options"][0]["points"],
            "other marshal": other["points"],
        }

    return run


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\n"),
        ("\n", "\r\n\r\n  "),
        (".", "…"),
        (".", ". "),
        (".", "\t"),
        (".", ""),
        (" ...", "..."),
        (". ", "."),
        (" pts", ""),
        (" pts", "Points"),
        ("(-5) 55 pts", "55 pts [+5]"),
        ("(-5)", "▼ (−5 pts)"),
        ("Harbour Marshal", "Harbour\nMarshal"),
        ("Deckhands\n10", "Deck-\nhands\n10"),
        ("Storm glass", "ENHANCEMENTS\nStorm\nglass"),
        ("WAR ON", "WAR\nON"),
        (". 20 pts", ".\n20 pts"),
        (". 105 pts", ".\n- 13 -\n105 pts"),
        ("Harbour Marshal\n1 model", "Harbour Marshal"),
        ("Deckhands\n10 models", "Deckhands (10 models)"),
        ("Deckhands\n", "Deckhands\nPage 13 of 20\n"),
        ("20 models", "13\nTidewrack: War on the Drowned Coast\n20 models"),
        ("TIDEWRACK", "Army book: TIDEWRACK"),
        ("TIDEWRACK", "Contents\nMarsh War ..... 2\nEdition of 2027\nTIDEWRACK"),
    ],
)
def test_a_list_is_read_however_it_was_pasted(pasted, old, new):
    run, prices = pasted(LIST.replace(old, new))
    assert (run.status, prices) == (0, AFTER)


@pytest.mark.parametrize("next_page", ["20 models", "Marshal", "glass"])
def test_a_footer_may_stand_within_a_name_or_a_units_sizes(pasted, next_page):
    content = LIST.replace(next_page, f"\nField Manual   13\n{next_page}")
    run, prices = pasted(content.replace("14", "Field Manual   14"))
    assert (run.status, prices) == (0, AFTER)
    assert 'Passed over 2 lines with no price, such as "Field Manual 13" and' in run.err


@pytest.mark.parametrize("paths", [[], ["marsh.json"]])
def test_each_section_is_for_its_own_catalogue(pasted, paths):
    _, prices = pasted("Marsh War\nHarbour Marshal\t80 pts\n" + LIST, *paths)
    assert prices == (BEFORE if paths else AFTER) | {"other marshal": 80}


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("20 pts", "20 pts each", "line 7: The price in"),
        ("20 pts", "25 20 pts", "line 7: The price in"),
        ("20 pts", "20 pts   Deckhands ... 5 pts", "line 7: The price in"),
        ("20 pts", "+20 pts", "20 more than now"),
        ("20 pts", "2.5 pts", "no fractions"),
        ("............ 20 pts", "  14", "14 could be a page number"),
        ("Harbour Marshal\n", "", "line 2: This size has no unit's name above it"),
        ("20 models", "Mudlarks\n20 models", '"Mudlarks"'),
        ("20 pts", "\n5 pts\n20 pts", "This price has no name on its line"),
        ("14", "Marsh Wra\nHarbour Marshal ... 75 pts", 'no catalogue "Marsh Wra"'),
        ("14", "As in Marsh War\nHarbour Marshal ... 75 pts", '"As in Marsh War"'),
        ("14", "Veteran\nDeckhands\n15 models ... 80 pts", 'or of "Veteran Deckhands"'),
    ],
)
def test_no_value_is_guessed(pasted, old, new, reason):
    run, prices = pasted(LIST.replace(old, new))
    assert (run.status, prices) == (1, BEFORE) and reason in run.out


@pytest.mark.parametrize("line", ["Strom glass 20", "Lantern\t20", "Deckhands\t10\t55"])
def test_an_unknown_name_with_a_bare_price_is_no_footer(pasted, line):
    run, prices = pasted(f"Edition of 2027\nHarbour Marshal 70\n{line}\n")
    assert (run.status, prices) == (1, BEFORE) and run.out.startswith("prices.txt, line 3")
    assert "1 row can't be applied" in run.out


def test_a_text_with_no_price_is_refused(pasted):
    run, _ = pasted("Harbour Marshal\nDeckhands\n")
    assert run.status == 2 and "Found no price" in run.err


def test_a_text_file_with_headings_is_a_table(pasted):
    _, prices = pasted("option\tpoints\nStorm glass\t20\n")
    assert prices == BEFORE | {"glass": 20}


def test_a_list_under_tables_is_checked(pasted, muster, tmp_path):
    pasted(LIST, "--dry-run")
    write(tmp_path / "muster.toml", 'tables = ["*.txt"]')
    assert muster("check").out.count("table-mismatch") == 4
    pasted(LIST)
    assert "table-" not in muster("check").out
