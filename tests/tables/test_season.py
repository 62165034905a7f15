"""A whole season's update to a game of 14 armies, on the command line."""

import re

from tests.support.season import MIX, PRICE_LIST, TABLE, count_changes, write_season


def test_an_update_goes_from_the_price_list_to_release_notes(muster, tmp_path):
    write_season(tmp_path)
    assert muster("table", "apply", PRICE_LIST).status == 1  # It has units that are new.
    assert count_changes(tmp_path)["share"] == 0
    assert muster("table", "apply", PRICE_LIST, "--partial").status == 1
    assert muster("table", "apply", TABLE).status == 0
    count = count_changes(tmp_path)
    assert (count["total"], count["wrong"]) == (MIX, [])
    assert count["made"] == MIX | {"new detachment type": 0} and count["share"] >= 0.95
    for table in PRICE_LIST, TABLE:
        assert "already agree" in muster("table", "apply", table).out

    assert "version-not-bumped" in muster("check").out
    muster("bump")
    run = muster("check", "--strict", "--table", PRICE_LIST, "--table", TABLE, "catalogues")
    assert (run.status, run.out) == (0, "Checked 14 catalogues and 2 tables: no problems.\n")
    notes = muster("diff", "--format", "markdown").out
    new_options = re.findall(r"^new,[^,]+,\*,[^,]+,([^,]+)", (tmp_path / TABLE).read_text(), re.M)
    assert new_options and all(name in notes for name in new_options)
