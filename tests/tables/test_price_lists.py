"""Price lists that were pasted from a PDF."""

import json
import re

import pytest

from muster import read_catalogue
from tests.support.repository import write
from tests.support.tables import WARDENS, with_units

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
        ("Storm glass", "KIT\nStorm\nglass"),
        ("Deckhands", "Troops\n# Our own note\nDeckhands"),
        ("TIDEWRACK", "BOOK:\nTIDEWRACK"),
        ("20 models", "1 Bosun and 19 Hands"),
        (".", "\ufffd"),
        ("WAR ON", "WAR\nON"),
        (". 20 pts", ".\n20 pts"),
        (". 105 pts", ".\n- 13 -\n105 pts"),
        ("Harbour Marshal\n1 model", "Harbour Marshal"),
        ("Deckhands\n10 models", "Deckhands (10 models)"),
        ("Deckhands\n", "Deckhands\nPage 13 of 20\n"),
        ("20 models", "13\nTidewrack: War on the Drowned Coast\n20 models"),
        ("Storm", "• Storm"),
        (" pts", " pts*"),
        ("glass ............ ", "glass—"),
        ("20 pts", "20 points (was 15)"),
        ("Deckhands\n10 models ......... (-5) ", "Deckhands\t10\t"),
        ("TIDEWRACK", "Army book: TIDEWRACK"),
        ("TIDEWRACK", "Contents\nMarsh War ..... 2\nEdition of 2027\nTIDEWRACK"),
    ],
)
def test_a_list_is_read_however_it_was_pasted(pasted, old, new):
    run, prices = pasted(LIST.replace(old, new))
    assert (run.status, prices) == (0, AFTER)


@pytest.mark.parametrize("next_page", ["20 models", "Marshal", "glass"])
def test_a_footer_under_two_titles_may_stand_anywhere(pasted, next_page):
    content = LIST.replace(next_page, f"\nField Manual   13\n{next_page}")
    other = "Field Manual 14\nMarsh War\nField Manual 15\nHarbour Marshal ... 70 pts\n"
    run, prices = pasted(content + other)
    assert (run.status, prices, run.err) == (0, AFTER, "")


@pytest.mark.parametrize("paths", [[], ["marsh.json"]])
def test_each_section_is_for_its_own_catalogue(pasted, paths):
    _, prices = pasted("Marsh War\nHarbour Marshal\t80 pts\n" + LIST, *paths)
    assert prices == (BEFORE if paths else AFTER) | {"other marshal": 80}


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("20 pts", "20 pts each", "line 7: .* doesn't end in one price"),
        ("............ 20 pts", "(20 points)", "line 7: .* doesn't end in one price"),
        ("20 pts", "\n20", "line 7: .* doesn't end in one price"),
        ("............. 105 pts", "\n105", "line 6: .* doesn't end in one price"),
        ("20 pts", "25 20 pts", "line 7: .* no unit"),
        ("20 pts", "+20 pts", "20 more than now"),
        ("20 pts", "2.5 pts", "no fractions"),
        ("20 pts", "30 pts", "30 is far from today's 15"),
        ("75 pts", "35 pts", "35 is far from today's 70"),
        ("............ 20 pts", "  14", "on line 7, isn't understood"),
        ("Harbour Marshal\n", "", "line 2: This size has no unit's name above it"),
        ("20 models", "Mudlarks\n20 models", '"Mudlarks"'),
        ("Deckhands", "Ancient\nDeckhands", 'lines 6 to 8: "Ancient", on line 4, isn'),
        ("14", "Marsh War", '"Marsh War", on line 8, has no price below it'),
    ],
)
def test_no_value_is_guessed(pasted, old, new, reason):
    run, prices = pasted(LIST.replace(old, new))
    assert (run.status, prices) == (1, BEFORE) and re.search(reason, run.out), run.out


@pytest.mark.parametrize(
    "line", ["Strom glass 20", "Lantern\t20", "Deckhands 10 55", "Old Grey 230"]
)
def test_an_unknown_name_with_a_bare_price_is_no_footer(pasted, line):
    run, prices = pasted(f"Marsh War\nHarbour Marshal 70\n{line}\n")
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


ARMIES = """\
catalogue,unit,categories,models,group,option,points
Hill Clans,Chieftain,hero,,,,60
Hill Clans,Chieftain,,,Weapon,Great axe,10
Hill Clans,Scouts,troops,5,,,40
Hill Clans,Riders,troops,,,,70
Hill Clans,Riders,,,Weapon,Great axe,10
Hill Clans,Ogre,monster,,,,90
Hill Clans,Torchers,troops,5,,,60
Hill Clans,Torchers,,,Size,1 Boss and 4 Torchers,0
River Guild,Scouts,troops,,,,45
"""


@pytest.fixture
def changes(muster, tmp_path):
    """Applies a list, with " / " between its lines, and gives the run and what changed."""
    write(tmp_path / "game.csv", ARMIES)
    muster("table", "apply", "game.csv", "--add")

    def prices():
        for army in "hill-clans", "river-guild":
            for unit in read_catalogue((tmp_path / f"{army}.json").read_text()).units:
                yield f"{army} {unit.code} {unit.points}"
                for option in (option for group in unit.option_groups for option in group.options):
                    yield f"{unit.code} {option.code} {option.points}"

    def run(content, *options):
        before = set(prices())
        write(tmp_path / "prices.txt", content.replace(" / ", "\n"))
        return muster("table", "apply", "prices.txt", "--partial", *options), set(prices()) - before

    return run


AXES = ["chieftain great-axe 12", "riders great-axe 12"]


@pytest.mark.parametrize(
    ("content", "changed"),
    [
        ("HILL CLANS / Chieftain / 1 model … 60 pts / Great axe … 12 pts", AXES[:1]),
        ("HILL CLANS / Riders / Great axe … 12 pts", AXES[1:]),
        ("HILL CLANS / Riders … 70 pts / Options / Great axe … 12 pts", AXES),
        ("HILL CLANS / Ogre … 90 pts / MAIN DETACHMENT / Great axe … 12 pts", AXES),
        ("Contents / Scouts … 4 / HILL CLANS / Scouts … 41 pts", ["hill-clans scouts 41"]),
        ("Ogre 95", ["hill-clans ogre 95"]),
        ("HILL CLANS / BIG / Ogre 90 / RIVER GUILD / BIG / Scouts 50", ["river-guild scouts 50"]),
        (
            "BOOK: HILL CLANS / Ogre … 95 pts / BOOK: 7TH LEGION / Ogre … 99 pts / Imp … 5 pts",
            ["hill-clans ogre 95"],
        ),
        (
            "HILL CLANS / Torchers / 1 Boss and 4 Torchers … 60 pts / Ogre … 95 pts",
            ["hill-clans ogre 95"],
        ),
    ],
)
def test_a_sure_price_is_for_the_army_and_the_unit_above_it(changes, content, changed):
    run, prices = changes(content)
    assert (run.status, prices) == (0, set(changed))


OGRE = "Ogre / 1 model … 99 pts"


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("HILL CLANS / War Mammoth / 1 model … 95 pts / Great axe … 12 pts", "War Mammoth"),
        ("HILL CLANS / MONSTER / War Mammoth … 95 pts / Great axe … 12 pts", "War Mammoth"),
        ("HILL CLANS / Ogre / 1 model … 90 pts / Great axe … 12 pts", 'in the unit "Ogre"'),
        ("HILL CLANS / Cheiftain … 60 pts / Great axe … 12 pts", 'mean "Chieftain"'),
        ("HILL CLANS / Chieftain … 60 pts / Swrod … 1 pt / Great axe … 12 pts", "Swrod"),
        (f"BOOK: HILL CLANS / Riders … 70 pts / BOOK: 7TH LEGION / {OGRE}", "7TH LEGION"),
        (f"HILL CLANS / Riders … 70 pts / 7TH LEGION (1,000 pts) / {OGRE}", "7TH LEGION"),
        (f"BOOK: HILL CLANS / Riders … 70 pts / {OGRE} / BOOK: 7TH LEGION", "no price below"),
        (f"Riders … 70 pts / HILL CLANS / {OGRE} / 7TH LEGION", "no price below"),
        (f"{OGRE} / 7TH LEGION / Riders … 70 pts / HILL CLANS", "no price below"),
        (f"BOOK: RIVER GUILD / Scouts … 45 pts / BOOK: HIGH / HILL CLANS / {OGRE}", None),
        ("HILL CLANS / Chieftain … 60 pts / 7th Company / Scouts … 49 pts", "7th Company"),
        ("HILL CLANS / Points per model / Scouts 9", "Points per model"),
        ("HILL CLANS / Torchers / 1 Boss and 4 Torchers … 65 pts", "a size or an option"),
        (f"{OGRE} / BOOK: 7TH LEGION", "no price below"),
        (f"BOOK: HILL CLANS / Riders … 70 pts / BOOK: 7TH LEGION 500 pts / {OGRE}", "7TH LEGION"),
        (f"HILL CLANS / Riders … 70 pts / 7TH LEGION 1000 points / {OGRE}", "7TH LEGION"),
        (f"HILL CLANS / Riders … 70 pts / MOOR GUARD / 10 Spears … 50 pts / {OGRE}", "MOOR GUARD"),
        ("HILL CLANS / Cost per model / Scouts 35 / RIVER GUILD / Cost per model / Imp 5", "per m"),
        ("HILL CLANS / Points each / Scouts 35 / RIVER GUILD / Points each / Imp 5", "each"),
        (f"HILL CLANS / Riders … 70 pts / 7TH LEGION 500 pts / {OGRE}", "7TH LEGION"),
        ("Scouts … 41 pts", "Several units"),
        ("HILL CLANS / Ogre … 95 pts / Ogre … 99 pts", "neither row is narrower"),
    ],
)
def test_a_price_that_may_be_anothers_is_left_out(changes, content, reason):
    run, prices = changes(content)
    assert prices == set() and (reason is None or (run.status == 1 and reason in run.out))


def test_the_rest_spells_out_the_unsure_prices(changes, muster, tmp_path):
    content = "HILL CLANS / Heavies / Ogre / 1 model … 99 pts / New order / Great axe … 12 pts"
    assert changes(content, "--rest", "rest.csv")[1] == set()
    lines = (tmp_path / "rest.csv").read_text("utf-8-sig").splitlines()
    assert [line.partition(',"line')[0] for line in lines] == [
        "catalogue,unit,option,models,points,# why",
        "Hill Clans,Ogre,,1 model,99",
        "Hill Clans,*,Great axe,,12",
    ]
    assert "Changed 3 values" in muster("table", "apply", "rest.csv").out


def test_a_steps_own_name_is_compared_with_its_own_price(muster, tmp_path):
    file = write(tmp_path / "game.json", with_units(*WARDENS))
    write(tmp_path / "prices.txt", "Wardens (10) ... 105 pts")
    assert muster("table", "apply", "prices.txt").status == 0 and "105" in file.read_text()
