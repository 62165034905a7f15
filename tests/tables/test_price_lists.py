"""Price lists that were pasted from a PDF."""

import json

import pytest

from muster import read_catalogue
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
        ("Storm", "• Storm"),
        (" pts", " pts*"),
        ("glass ............ ", "glass—"),
        ("............ 20 pts", "(20 points)"),
        ("20 pts", "20 points (was 15)"),
        ("Deckhands\n10 models ......... (-5) ", "Deckhands\t10\t"),
        ("Deckhands", "Games of up to 2000 points\nDeckhands"),
        ("Deckhands", "Core troops\nDeckhands"),
        ("Deckhands", "THE RANK AND FILE\nDeckhands"),
        ("20 models", "Tide Field Manual\n3\n20 models"),
        ("20 models", "3\n© 2027 The Publisher\n20 models"),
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
        ("14", "Marsh Wra\nHarbour Marshal ... 75 pts", '"Marsh Wra", on line 8, could be'),
        ("Deckhands", "Ancient\nDeckhands", 'or of "Ancient Deckhands"'),
        ("20 models", "Marsh Trolls\n3\n20 models", 'no unit "Marsh Trolls"'),
        ("20 models", "Field Manual\n3\n10 models", "line 8: This size has no unit's name"),
        ("............. 105 pts", "\n105", 'line 6: "20 models" has no price'),
        ("20 pts", "\n20", 'line 7: "Storm glass" has no price'),
        ("............ 20 pts", "[20]", "line 7: The price in"),
        ("20 pts", "20 pts per model", 'Only an option with "per_model"'),
        ("14", "Net Casters 45", '"Net Casters"'),
        ("14", "Net Casters 45 points each", "line 8: The price in"),
        ("14", "As in Marsh War\nHarbour Marshal ... 75 pts", '"As in Marsh War"'),
        ("14", "Veteran\nDeckhands\n15 models ... 80 pts", 'or of "Veteran Deckhands"'),
    ],
)
def test_no_value_is_guessed(pasted, old, new, reason):
    run, prices = pasted(LIST.replace(old, new))
    assert (run.status, prices) == (1, BEFORE) and reason in run.out


@pytest.mark.parametrize(
    "line", ["Strom glass 20", "Lantern\t20", "Deckhands 10 55", "Old Grey 230"]
)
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


ARMIES = """\
catalogue,unit,categories,group,option,points,per_model
Hill Clans,Chieftain,hero,,,60,
Hill Clans,Chieftain,,Gear,Shield,2,
Hill Clans,Chieftain,,Gear,Bow,5,
Hill Clans,Scouts,troops,,,50,
Hill Clans,Scouts,,Gear,Shield,1,TRUE
Hill Clans,Scouts,,Gear,Bow,5,
Hill Clans,Giant,monster,,,200,
River Guild,Captain,hero,,,70,
River Guild,Giant,monster,,,200,
"""


@pytest.fixture
def changes(muster, tmp_path):
    """Applies a list, with "|" between its lines, and gives the run and the prices that changed."""
    write(tmp_path / "game.csv", ARMIES)
    muster("table", "apply", "game.csv", "--add")

    def prices():
        for army in "hill-clans", "river-guild":
            for unit in read_catalogue((tmp_path / f"{army}.json").read_text()).units:
                yield f"{army} {unit.code} {unit.points}"
                for option in (option for group in unit.option_groups for option in group.options):
                    yield f"{unit.code} {option.code} {option.points}"

    def run(content):
        before = set(prices())
        write(tmp_path / "prices.txt", content.replace("|", "\n"))
        return muster("table", "apply", "prices.txt", "--partial"), set(prices()) - before

    return run


@pytest.mark.parametrize(
    ("content", "changed"),
    [
        ("HILL CLANS|RIVER GUILD (continued)|Giant 9|RIVER GUILD", ["river-guild giant 9"]),
        ("HILL CLANS|River Guild Army|Captain 70|Giant 9", ["river-guild giant 9"]),
        ("RIVER GUILD|CHARACTERS|Captain 70|MONSTERS|Giant 9", ["river-guild giant 9"]),
        ("HILL CLANS|BIG|Giant 200|RIVER GUILD|BIG|Giant 9", ["river-guild giant 9"]),
        ("HILL CLANS|Chieftain|1 model 60|Shield 3", ["chieftain shield 3"]),
        ("HILL CLANS|Scouts 50 pts|Shield 3 pts per model", ["scouts shield 3"]),
        ("HILL CLANS|Scouts 50|Bow 5", []),
        ("HILL CLANS|Scouts 50|Scouts|Bow 6", ["scouts bow 6"]),
        ("HILL CLANS|Scouts 50|Options|Bow 6", ["scouts bow 6", "chieftain bow 6"]),
        ("HILL CLANS|Scouts 50|Bow 6|Chieftain 60|Bow 7", ["scouts bow 6", "chieftain bow 7"]),
    ],
)
def test_a_price_is_for_the_army_and_the_unit_above_it(changes, content, changed):
    run, prices = changes(content)
    assert (run.status, prices) == (0, set(changed))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("RIVER GUILD|Captain 70|MARSH FOLK|Giant|1 model 9", '"MARSH FOLK", on line 3'),
        ("RIVER GUILD|Captain 70|MARSH FOLK|MONSTERS|Giant 9", '"MARSH FOLK", on line 3'),
        ("River Guild|Captain 70|Marsh Folk|Witch 5|Captain 9", '"Marsh Folk", on line 3'),
        ("MARSH FOLK|Giant 9|RIVER GUILD|Captain 70", '"MARSH FOLK", on line 1'),
        ("RIVER GUILD|Captain 70|Hill Clans: allies|Giant 9", '"Hill Clans: allies", on line 3'),
        ("Book: River Guild|Captain 70|Book: Marsh Folk|Giant 9", '"Book: Marsh Folk", on line 3'),
        ("RIVER GUILD|Captain 70|1|MARSH FOLK|Giant 9|2|MARSH FOLK|Witch 5", '"MARSH FOLK", on'),
        ("HILL CLANS|Scouts 50|Bow 6", 'add the line "Scouts", or "Options" for all'),
        ("HILL CLANS|Giant 200|Old|Scouts|Bow 6", 'or of "Old Scouts"'),
    ],
)
def test_a_price_that_may_be_anothers_is_left_out(changes, content, reason):
    run, prices = changes(content)
    assert (run.status, prices) == (1, set()) and reason in run.out
