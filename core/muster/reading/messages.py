"""What to say about a key or value that the engine refuses."""

import json
import re
import unicodedata

from muster.model.schema import (
    RECORDS,
    Boolean,
    Choice,
    Counts,
    Integer,
    ListOf,
    RecordOf,
    Spec,
    Variants,
)
from muster.model.values import CODE, NAME, Spelling
from muster.syntax.lexer import Token
from muster.syntax.problem import Problem
from muster.syntax.tree import Array, Node, Object
from muster.wording.words import closest, did_you_mean, listing, quote, shorten

_PLAIN_NUMBER = re.compile(r"0|[1-9][0-9]{0,8}")


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeio" else f"a {noun}"


def noun_of(spec: RecordOf | Variants) -> str:
    return spec.noun if isinstance(spec, RecordOf) else "constraint"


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
            return "an array"
        case Counts():
            return 'an object of codes and counts, such as {"bow": 1}'
    return f"an object ({with_article(noun_of(spec))})"


def wrong_type(label: str, spec: Spec, node: Node, text: str) -> Problem:
    """`node` is refused as a whole. A container is marked on its opening bracket."""
    start, end = node.start, node.end if isinstance(node, Token) else node.start + 1
    wanted = f"{label} must be {expectation(spec)}"
    if not isinstance(node, Token):
        found = "an object" if isinstance(node, Object) else "an array"
        if isinstance(node, Array) or not isinstance(spec, ListOf):
            return Problem("wrong-type", f"{wanted}, not {found}.", start, end)
        return Problem("wrong-type", f"{wanted} in [ ], not an object.", start, end)

    value, written = node.value, text[start:end]
    meant, safe, advice = None, False, f"{wanted}, not {shorten(written)}."
    if isinstance(spec, Integer) and isinstance(value, str):
        if _PLAIN_NUMBER.fullmatch(value):
            meant, safe = value, True
            advice = f"{label} must be a number, so write {value} without the quotes."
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
    return Problem("wrong-type", advice, start, end, (), meant, safe)


def out_of_range(label: str, spec: Integer, token: Token, text: str) -> Problem:
    written = shorten(text[token.start : token.end])
    message = f"{label} must be from {spec.low:,} to {spec.high:,}, but is {written}."
    nearest = spec.low if written.startswith("-") or written == "0" else spec.high
    return Problem("out-of-range", message, token.start, token.end, (), str(nearest))


def bad_choice(label: str, spec: Choice, token: Token) -> Problem:
    value = str(token.value)
    near = closest(value, spec.values)
    message = f"{label} must be {expectation(spec)}, not {quote(value)}{did_you_mean(near)}"
    return Problem("bad-choice", message, token.start, token.end, (), near and f'"{near}"')


def badly_spelled(spec: Spelling, token: Token) -> Problem:
    value, noun = str(token.value), with_article(spec.noun).capitalize()
    stray = re.search(f"(?!{spec.rest}).", value, re.DOTALL)
    if not value:
        reason = f"{noun} can't be empty"
    elif stray and spec is NAME:
        reason = f"A name can't hold a control character, and this has U+{ord(stray[0]):04X}"
    elif stray:
        character = "a space" if stray[0] == " " else quote(stray[0])
        reason = f"{noun} takes only {spec.allowed}, but {quote(value)} has {character}"
    elif len(value) > spec.longest:
        reason = f"{noun} has at most {spec.longest} characters, but this has {len(value):,}"
    elif spec is NAME:
        reason = "A name can't start or end with a space"
    else:
        reason = f"{noun} starts with a letter or a digit, not {quote(value[0])}"
    valid = valid_spelling(spec, value)
    replacement = valid and json.dumps(valid, ensure_ascii=False)
    message = reason + did_you_mean(valid)
    return Problem(f"bad-{spec.noun}", message, token.start, token.end, (), replacement)


def valid_spelling(spec: Spelling, value: str) -> str | None:
    if len(value) > spec.longest * 2:
        return None
    if spec is NAME:
        mended = re.sub(f"(?:(?!{spec.rest}).)+", " ", value, flags=re.DOTALL).strip(" ")
    else:
        letters = unicodedata.normalize("NFKD", value.casefold() if spec is CODE else value)
        mended = "".join(one for one in letters if not unicodedata.combining(one))
        mended = re.sub(f"(?:(?!{spec.rest}).)+", " ", mended.replace("'", ""), flags=re.DOTALL)
        mended = "-".join(mended.split()).lstrip("_.+:/-")
    return mended if spec.matches(mended) else None


def meant_key(name: str, spec: RecordOf | Variants) -> str | None:
    """The key of this record that an unknown one was meant to be."""
    if any(name in one.keys for one in RECORDS.values() if one.tag) and "type" in spec.keys:
        return None  # The other kind of constraint's key is no slip of the hand.
    longer = [key for key in spec.keys if name in key.split("_")]
    return closest(name, spec.keys) or (longer[0] if len(longer) == 1 else None)


def unknown_key(key: Token, spec: RecordOf | Variants, meant: str | None, safe: bool) -> Problem:
    name, owner = str(key.value), with_article(noun_of(spec))
    if name == "$schema":
        message = 'The engine refuses "$schema" like any unknown key; Muster needs no schema link.'
    elif meant is not None:
        message = f"{quote(name)} is not a key of {owner}{did_you_mean(meant)}"
    else:
        known = listing(spec.keys)
        message = f"{quote(name)} is not a key of {owner}, which takes {known}."
    return Problem("unknown-key", message, key.start, key.end, (), meant and f'"{meant}"', safe)
