"""Rules on a value's type and bounds."""

import re
from collections import Counter
from collections.abc import Iterator

from muster.model.fields import Spelling
from muster.model.schema import Boolean, Choice, Counts, Integer, ListOf, RecordOf, Spec
from muster.rules.diagnostics import REFUSED, Diagnostic, Rule
from muster.rules.fix import Fix, Fixes, Remove, Set, Site, change_to, retype_as, setting
from muster.rules.phrases import noun_of, with_article
from muster.syntax.lexer import Token
from muster.syntax.tree import Array, Node, Object
from muster.wording import closest, did_you_mean, listing, plural, quote, shorten

WRONG_TYPE = Rule(
    "wrong-type",
    REFUSED,
    'The value has the wrong JSON type. `"5"`, `5.0` and `5e0` are not whole numbers, and only '
    "some keys take `null`.",
    "Write the type named. `--fix` unquotes numbers.",
    has_safe_fix=True,
)
BAD_CHOICE = Rule(
    "bad-choice",
    REFUSED,
    "The key, such as `scope`, takes only certain words.",
    "Use a listed one.",
)
OUT_OF_RANGE = Rule(
    "out-of-range",
    REFUSED,
    "A number is outside its bounds, or a most is below its least. Defaults count: a group's "
    '`max` is 1, so `"min": 2` alone is refused.',
    "Change it, or add the other bound.",
)
ITEM_COUNT = Rule(
    "item-count",
    REFUSED,
    "An array, or `options`, has too few or too many items.",
    "Add or remove some.",
)

_PLAIN_NUMBER = r"0|[1-9][0-9]{0,8}"
_NUMBER_WITH_UNIT = rf"\+?({_PLAIN_NUMBER}) ?(?:%|pts?\.?|points?|models?)?"


def expectation(spec: Spec) -> str:
    match spec:
        case Integer():
            return f"a whole number from {spec.low:,} to {spec.high:,}"
        case Boolean():
            return "true or false"
        case Choice():
            return listing(map(quote, spec.values), "or")
        case Spelling():
            return f"{with_article(spec.noun)} in double quotes"
        case ListOf():
            return "in square brackets, [ ]"
        case Counts():
            return 'codes and counts in curly brackets, such as {"bow": 1}'
    return f"{with_article(noun_of(spec))} in curly brackets, {{ }}"


def wrong_type(label: str, spec: Spec, node: Node, text: str) -> Diagnostic:
    """Report a node of the wrong type. A container is marked on its opening bracket."""
    start, end = node.start, node.end if isinstance(node, Token) else node.start + 1
    wanted = f"{label} must be {expectation(spec)}"
    if not isinstance(node, Token):
        found = "{ }" if isinstance(node, Object) else "[ ]"
        fixes = _take_each_once(node) if isinstance(spec, Counts) else None
        return Diagnostic(WRONG_TYPE, f"{wanted}, but is in {found}.", start, end, fixes=fixes)

    value, written = node.value, text[start:end]
    meant, safe, advice = None, False, f"{wanted}, not {shorten(written)}."
    if isinstance(spec, Integer) and isinstance(value, str):
        if re.fullmatch(_PLAIN_NUMBER, value):
            meant, safe = value, True
            advice = f"{label} must be a number, so write {value} without the quotes."
        elif found_number := re.fullmatch(_NUMBER_WITH_UNIT, value):
            meant = found_number[1]
    elif isinstance(spec, Integer) and value is True:
        meant = "1"
    elif isinstance(spec, Integer) and isinstance(value, float):
        if value.is_integer() and abs(value) <= spec.high:
            meant = str(int(value))
            advice = f"The engine takes no fraction or exponent in {label}, so write {meant}"
            advice += f", not {shorten(written)}."
    elif isinstance(spec, Boolean) and written.strip('"') in ("true", "false", "1", "0"):
        meant = "true" if written.strip('"') in ("true", "1") else "false"
    elif isinstance(spec, Spelling) and type(value) in (int, float) and spec.matches(written):
        meant = f'"{written}"'
        advice = f"{label} must be text, so write {meant} with the quotes."
    elif isinstance(spec, ListOf) and isinstance(spec.item, Spelling) and isinstance(value, str):
        meant = f"[{written}]"
    return Diagnostic(WRONG_TYPE, advice, start, end, fixes=retype_as(meant, safe))


def _take_each_once(node: Object | Array) -> Fixes | None:
    """Return the fix for options that are written as `["bow", "shield"]`."""
    items = node.items if isinstance(node, Array) else ()
    codes = [
        item.value for item in items if isinstance(item, Token) and isinstance(item.value, str)
    ]
    if not codes or len(codes) < len(items):
        return None
    return lambda site: [
        Fix("Write them with their counts", [Set(site.path, dict(Counter(codes)))])
    ]


def out_of_range(label: str, spec: Integer, token: Token, text: str) -> Diagnostic:
    written = shorten(text[token.start : token.end])
    message = f"{label} must be from {spec.low:,} to {spec.high:,}, but is {written}."
    too_low = written.startswith("-") or written == "0"

    def fixes(site: Site) -> Iterator[Fix]:
        low, high = _useful_range(site, spec)
        nearest = [setting(site, low if too_low else high)]
        if too_low and site.path[0] == "detachments" and site.container[-1] == "options":
            removal = Fix(f"Remove {quote(str(site.path[-1]))}", [Remove(site.path)])
            nearest.insert(int(_is_compulsory(site)), removal)
        yield from nearest

    return Diagnostic(OUT_OF_RANGE, message, token.start, token.end, fixes=fixes)


def _useful_range(site: Site, spec: Integer) -> tuple[int, int]:
    """Return the format's bounds, narrowed so that a value within them breaks no other rule."""
    key, selected = str(site.path[-1]), site.selected
    if selected and site.lookup:
        unit = selected[1]
        if len(site.path) == 5:
            return unit.min_models, unit.max_models
        if found := site.lookup.options(unit).get(key):
            return 1, min(found[1].max, unit.option_groups[found[0]].max)
    bound, rest = key[:3], key[3:]
    other = site.at((*site.container, ("max" if bound == "min" else "min") + rest))
    if bound in ("min", "max") and isinstance(other, int) and spec.low <= other <= spec.high:
        return (spec.low, other) if bound == "min" else (other, spec.high)
    return spec.low, spec.high


def _is_compulsory(site: Site) -> bool:
    """Whether the marked option's group would be short without it."""
    selected = site.selected
    found = selected and site.lookup and site.lookup.options(selected[1]).get(str(site.path[-1]))
    if not (selected and found):
        return False
    group, counts = selected[1].option_groups[found[0]], selected[0].options
    return sum(max(counts.get(option.code, 0), 0) for option in group.options) < group.min


def bad_choice(label: str, spec: Choice, token: Token) -> Diagnostic:
    value = str(token.value)
    near = closest(value, spec.values)
    message = f"{label} must be {expectation(spec)}, not {quote(value)}{did_you_mean(near)}"
    return Diagnostic(BAD_CHOICE, message, token.start, token.end, fixes=change_to(near))


def too_many_items(label: str, found: int, most: int, span: tuple[int, int]) -> Diagnostic:
    message = f"{label} holds at most {most:,} items, but has {found:,}; the excess starts here."
    return Diagnostic(ITEM_COUNT, message, *span)


def too_few_items(label: str, spec: ListOf, node: Node) -> Diagnostic:
    noun = noun_of(spec.item) if isinstance(spec.item, RecordOf) else "item"
    message = f"{label} is empty, but needs at least {plural(spec.fewest, noun)}."
    return Diagnostic(ITEM_COUNT, message, node.start, node.start + 1)
