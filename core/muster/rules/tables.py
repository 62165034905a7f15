"""Rules that compare catalogues with tables. `analysis.tables` checks them."""

from muster.rules.rule import UNCHECKED, WRONG, Rule

TABLE_MISMATCH = Rule(
    "table-mismatch",
    WRONG,
    "A unit or option has another price, or other value, than a table gives it.",
    "Take the table's value, correct the table, or add a row for this one unit.",
)
TABLE_UNMATCHED = Rule(
    "table-unmatched",
    WRONG,
    "A table's row matches no unit or option.",
    "Correct the row's spelling, or enter what is missing in the catalogue.",
)
BAD_TABLE_ROW = Rule(
    "bad-table-row",
    UNCHECKED,
    "A table's row has a value that is unclear or that the engine would refuse, or it disagrees "
    "with a row that is just as narrow.",
    "Correct the cell, or remove one of the two rows.",
)
