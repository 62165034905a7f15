"""What one cell says, however a person or a spreadsheet wrote it."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from muster.model.catalogue import Group, Option, Unit
from muster.model.fields import CODE, NAME
from muster.model.schema import RECORDS, Boolean, Integer, ListOf
from muster.wording import quote

Value = str | int | bool | tuple[str, ...]


class BadCell(Exception):
    """A cell can't be used. The message ends a sentence that starts with its column and text."""


_SPECS = {
    name: key.spec for cls in (Group, Unit, Option) for name, key in RECORDS[cls].keys.items()
}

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
    number = _whole_number(text, is_price)
    if not spec.low <= number <= spec.high:
        raise BadCell(f"but the engine takes only {spec.low:,} to {spec.high:,}")
    return number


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
def size_in(text: str) -> tuple[int, int]:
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
    codes = tuple(filter(None, map(str.strip, re.split("[,;|\n]", text.lower()))))
    for code in codes:
        if CODE.matches(code):
            continue
        words = list(map(fold_name, code.split()))
        if not CODE.matches(joined := "-".join(words)):
            raise BadCell(f"but {quote(code)} is no code. A code has only {CODE.allowed}")
        if len(words) == 1 or len(codes) > 1:
            raise BadCell(f"but {quote(code)} is no code. Write {quote(joined)}")
        raise BadCell(
            f"which could be one category or {len(words)}. "
            f"Write {quote(joined)}, or {quote(', '.join(words))}"
        )
    if not 0 < len(set(codes)) == len(codes) <= most:
        raise BadCell(f"but it takes 1 to {most} categories, each once")
    return codes


def in_words(value: object) -> str:
    """Return a value as a message shows it."""
    if isinstance(value, tuple):
        return quote(", ".join(value)) if value else "none"
    return quote(value) if isinstance(value, str) else str(value).lower()
