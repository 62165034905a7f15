"""What one cell says, however a person or a spreadsheet wrote it."""

import re
import unicodedata
from functools import lru_cache

from muster.model.catalogue import Option, Unit
from muster.model.fields import CODE, NAME
from muster.model.schema import RECORDS, Boolean, Integer, ListOf
from muster.wording import quote

Value = str | int | bool | tuple[str, ...]


class BadCell(Exception):
    """Its message ends a sentence that starts with the column and the cell."""


_SPECS = {name: key.spec for cls in (Unit, Option) for name, key in RECORDS[cls].keys.items()}

_LOOK_ALIKES = str.maketrans(
    dict.fromkeys('"`´‘’‚‛“”„‟‹›«»′″ʼ', "'")
    | dict.fromkeys("‐‑‒–—−", "-")
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
_ACCENTS_AND_SPACES = re.compile(r"[\u0300-\u036f\s\u00ad\u200b\ufeff]+")

# Formulas, and what a spreadsheet would turn into a number, a date or a truth value.
_NOT_TEXT = re.compile(r"'*(?:[=+\-@]|(?:[.(]?\d[\d.,:/%e+ )-]*|true|false)\Z)", re.IGNORECASE)

_NUMBER = re.compile(
    r"(?P<sign>[-+−]?) ?"
    r"(?P<whole>\d+|[1-9]\d{0,2}(?P<thousands>[ '’.,])\d{3}(?:(?P=thousands)\d{3})*)"
    r"(?:(?!(?P=thousands))[.,](?P<fraction>\d*))? ?(?P<points>pts?\.?|points?)?"
)
# Spreadsheets write truth values in the language of their menus.
_TRUE = {"true", "yes", "y", "1", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"}
_FALSE = {"false", "no", "n", "0", "falsch", "faux", "falso", "onwaar"}


@lru_cache(maxsize=1 << 16)
def fold_name(name: str) -> str:
    """The name without its case, accents, spacing and style of quotes."""
    decomposed = unicodedata.normalize("NFKD", name.casefold().translate(_LOOK_ALIKES))
    return _ACCENTS_AND_SPACES.sub("", decomposed)


def as_seen(name: str) -> str:
    """Without the differences that a cell doesn't show, such as a web page's no-break spaces."""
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
    """Raises `BadCell` for a value that is unclear, or that the engine would refuse."""
    match spec := _SPECS[column]:
        case Integer():
            number = _whole_number(text, is_price="points" in column)
            if not spec.low <= number <= spec.high:
                raise BadCell(f"but the engine takes only {spec.low:,} to {spec.high:,}")
            return number
        case Boolean():
            if text.lower() not in _TRUE | _FALSE:
                raise BadCell("which is neither TRUE nor FALSE")
            return text.lower() in _TRUE
        case ListOf():
            return _codes(text, spec.most)
    if not NAME.matches(text):
        raise BadCell(f"but a name is one line of at most {NAME.longest} printable characters")
    return text


def _whole_number(text: str, is_price: bool) -> int:
    text = " ".join(text.lower().split())
    if is_price and text == "free":
        return 0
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
    return -int(whole) if found["sign"] in ("-", "−") else int(whole)


def _codes(text: str, most: int) -> tuple[str, ...]:
    parts = re.split("[,;|\n]", text)
    codes = tuple(filter(None, map(str.strip, parts if len(parts) > 1 else text.split())))
    for code in codes:
        if not CODE.matches(code):
            raise BadCell(f"but {quote(code)} is no code. A code has only {CODE.allowed}")
    if not 0 < len(set(codes)) == len(codes) <= most:
        raise BadCell(f"but it takes 1 to {most} categories, each once")
    return codes


def in_words(value: object) -> str:
    """A value as a message shows it."""
    if isinstance(value, tuple):
        return quote(", ".join(value)) if value else "none"
    return quote(value) if isinstance(value, str) else str(value).lower()
