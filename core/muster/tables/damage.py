"""Telling a name that a spreadsheet damaged from one that somebody changed."""

import re
from functools import lru_cache

from muster.tables.cells import as_seen, fold_name

# Such as #REF! and #NAME?, in the language of the program's menus.
SPREADSHEET_ERROR = re.compile(r"#[¡¿]?[^\W\d][\w/]+[!?]|#N/?[ADV]|Err:\d{3}")
# As a workbook's dates, times and durations are read.
_DATE = re.compile(r"\d{4}-\d\d-\d\d|(?:\d{4}-\d\d-\d\d |\d+ days?, )?\d\d?:\d\d:\d\d(?:\.\d+)?")
_CODE_PAGES = (
    *(f"cp{page}" for page in (437, 850, 852, 866, 874, 932, 936, 949, 950, *range(1250, 1259))),
    *("utf_8", "mac_roman", "mac_cyrillic", "mac_latin2", "koi8_r", "iso8859_2"),
)


@lru_cache(maxsize=4096)
def damage_to(old: str, new: str) -> str | None:
    """Why a table's new name is an accident, and the remedy. None if it may be meant."""
    old, new = as_seen(old), as_seen(new)
    misread = (old.encode(page, "replace").decode("cp1252", "replace") for page in _CODE_PAGES)
    if SPREADSHEET_ERROR.fullmatch(new):
        return "That is a spreadsheet's error. Mend the cell's formula, or type the name."
    if _DATE.fullmatch(new):
        return "The spreadsheet took the name for a date or time. Type it after an apostrophe."
    has_marks = any(mark in new and mark not in old for mark in ("??", "\ufffd"))
    if has_marks or (len(old) == len(new) and all(map(_may_be_saved_as, old, new))):
        cause = "Letters were lost when the table was saved."
    elif not old.isascii() and new in map(as_seen, misread):
        cause = "The table was saved in one encoding and read in another."
    else:
        return None
    return f"{cause} Start from an undamaged table, and save it as CSV UTF-8 or .xlsx."


def _may_be_saved_as(letter: str, saved: str) -> bool:
    if saved == letter or letter.isascii():
        return saved == letter
    # Windows saves a letter that the code page lacks, such as ł, as the nearest plain one.
    is_lacking = not letter.encode("cp1252", "ignore")
    return saved == "?" or (is_lacking and saved.isascii() and fold_name(letter) == saved.lower())
