"""What one cell says, however a person or a spreadsheet wrote it."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from zlib import crc32

from muster.model.catalogue import Count, Group, Option, Unit
from muster.model.fields import CODE, NAME
from muster.model.schema import RECORDS, Boolean, Integer, ListOf
from muster.rules.codes import valid_spelling
from muster.wording import quote

Value = str | int | bool | tuple[str, ...]
Size = tuple[int, int]
"""The fewest and the most models that a `models` cell names."""

UNCALCULATED, FORMAT_CHANGE = "\ufdd0", "\ufdd1"
"""Marks in a workbook's cells: a formula with no result or 0, and where a text's format changes."""


class BadCell(Exception):
    """A cell can't be used. The message ends a sentence that starts with its column and text."""


_SPECS = {
    name: key.spec for cls in (Group, Unit, Option) for name, key in RECORDS[cls].keys.items()
}
_SPECS |= {"points_each": _SPECS["points"], "limit": RECORDS[Count].keys["max"].spec}

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys('"`´‘’‚‛“”„‟‹›«»′″ʼ', "'")
    | dict.fromkeys("‐‑‒–—−", "-")
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
_ACCENTS_AND_SPACES = re.compile(r"[\u0300-\u036f\s\u00ad\u200b\ufeff]+")

# Formulas, and what a spreadsheet would turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(r"'*(?:[=+\-@]|(?:[.(]?\d[\d.,:/%e+ )-]*|true|false)\Z)", re.IGNORECASE)

_NUMBER = re.compile(
    r"(?P<sign>[-+−–]?) ?"
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<thousands>[ '’.,])\d{3}(?:(?P=thousands)\d{3})*)"
    r"(?:(?!(?P=thousands))[.,](?P<fraction>\d*))? ?(?P<points>pts?\.?|points?)?"
)
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?e[-+]?0?\d")
_SIZE = re.compile(r"(?P<fewest>\d[\d.,e+]*)(?: ?(?:[-‐‑‒–—−]|to) ?(?P<most>\d+))? ?(?:models?)?")
_DATE = re.compile(
    r"\d+([-/.])\d\d?\1\d+(?: [\d:]+)?|\d\d?[-/.] ?[^\W\d]{3,4}\.?|[^\W\d]{3,4}\.?-\d\d"
)
# Spreadsheets write truth values in the language of their menus.
_TRUE = {"true", "yes", "y", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {"false", "no", "n", "0", "falsch", "faux", "falso", "onwaar"}


@lru_cache(maxsize=1 << 16)
def fold_name(name: str) -> str:
    """Return the name without its case, accents, spacing and style of quotes."""
    decomposed = unicodedata.normalize("NFKD", name.casefold().translate(_LOOK_ALIKES))
    return _ACCENTS_AND_SPACES.sub("", decomposed)


def key(name: str) -> str:
    """Fold a name so that it equals its code, whatever a line's end or dot leaders did to it."""
    return fold_name(name).replace("-", "").replace("_", "").rstrip(".")


@lru_cache(maxsize=4096)
def code_for(name: str, kind: str) -> str:
    """Make a code from a name. One in another script gets a number that is always the same."""
    plain = " ".join(map(fold_name, name.split()))
    code = valid_spelling(CODE, plain[: CODE.longest])
    if code and (plain.isascii() or re.search("[a-z]", code)):
        return code
    return f"{kind}-{crc32(plain.encode()) % 1_000_000}"


def as_seen(name: str) -> str:
    """Drop the differences that a cell doesn't show, such as a web page's no-break spaces."""
    return unicodedata.normalize("NFC", name.strip().replace("\xa0", " "))


def guarded(text: str, in_csv: bool) -> str:
    """CSV has no types, so an apostrophe keeps a spreadsheet from taking text for something else.

    Reading drops one such apostrophe from any table, so a name that has its own gets another.
    """
    return "'" + text if _NOT_TEXT.match(text) and (in_csv or text[0] == "'") else text


def text_in(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _NOT_TEXT.match(cell) else cell


@lru_cache(maxsize=4096)
def value_in(column: str, text: str) -> Value:
    """Read a cell. Raises `BadCell` if it is unclear, or if the engine would refuse it."""
    match spec := _SPECS[column]:
        case Integer():
            return _in_range(text, spec, is_price="points" in column)
        case Boolean():
            if text.lower() not in _TRUE | _FALSE:
                raise BadCell("which is neither TRUE nor FALSE")
            return text.lower() in _TRUE
        case ListOf():
            return _codes(text, spec.most)
    if not NAME.matches(text):
        raise BadCell(f"but a name is one line of at most {NAME.longest} printable characters")
    return text


def _in_range(text: str, spec: Integer, is_price: bool) -> int:
    whole = _whole_number(text, is_price)
    if not spec.low <= whole <= spec.high:
        raise BadCell(f"but the engine takes only {spec.low:,} to {spec.high:,}")
    return whole


def _whole_number(text: str, is_price: bool) -> int:
    text = " ".join(text.lower().split())
    if is_price and text == "free":
        return 0
    if _SCIENTIFIC.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')):.9f}"
    found = _NUMBER.fullmatch(text) if len(text) < 40 else None
    if found is None or (found["points"] and not is_price):
        raise BadCell("which is no whole number")
    whole, fraction = re.sub(r"\D", "", found["whole"]), found["fraction"] or ""
    if not found["thousands"] and len(fraction) == 3 and len(whole) <= 3 and int(whole):
        raise BadCell(
            f"which is {whole}{fraction} in some countries and about {whole} in others. "
            "Write it with no dot or comma"
        )
    if fraction and int(fraction):
        raise BadCell("but the engine takes no fractions")
    if found["sign"] == "+":
        raise BadCell(
            f"which could mean {whole}, or {whole} more than now. "
            f"Write {whole}, or the new {'price' if is_price else 'value'}"
        )
    return -int(whole) if found["sign"] else int(whole)


@lru_cache(maxsize=256)
def size_in(text: str) -> Size:
    """Return the fewest and the most models that a `models` cell gives. Raises `BadCell`."""
    if _DATE.fullmatch(text):
        raise BadCell('which is a date: spreadsheets make one of 6-10. Write "6-10 models"')
    found = _SIZE.fullmatch(" ".join(text.lower().split()))
    if found is None:
        raise BadCell("which is no size. Write 10, or 6-10 models")
    ends = found["fewest"], found["most"] or found["fewest"]
    spec = _SPECS["min_models"]
    assert isinstance(spec, Integer)
    fewest, most = (_in_range(end, spec, is_price=False) for end in ends)
    if fewest > most:
        raise BadCell("but a range starts with its smaller size")
    return fewest, most


def _codes(text: str, most: int) -> tuple[str, ...]:
    names = list(filter(None, map(str.strip, re.split("[,;|\n]", text))))
    if text.startswith("#") or not all(re.search(r"[^\W_]", name) for name in names):
        raise BadCell("which is no category's name")
    codes = tuple(name if CODE.matches(name) else code_for(name, "category") for name in names)
    if not 0 < len(set(codes)) == len(codes) <= most:
        raise BadCell(f"but it takes 1 to {most} categories, each once")
    return codes


def in_words(value: object) -> str:
    """Return a value as a message shows it."""
    if isinstance(value, tuple):
        return quote(", ".join(value)) if value else "none"
    return quote(value) if isinstance(value, str) else str(value).lower()
