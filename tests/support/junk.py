"""Texts that nobody means to write, each just under the size that the engine reads."""

import json
from itertools import count, islice

from tests.support.samples import army, game

SIZE = 4_150_000


def flood(piece, size=SIZE):
    return piece * (size // len(piece))


def keys(size=SIZE):
    return "".join(islice((f'"k{number}":1,' for number in count()), size // 12))


def inserted(data, place, junk):
    """The data on one line, with junk after the first `place`."""
    text = json.dumps(data, separators=(",", ":"))
    assert place in text
    return text.replace(place, place + junk, 1)


def nested(item, *widths_and_keys):
    """Records full of records, with no array past its limit."""
    for width, key in widths_and_keys:
        item = f'{{"code":"a","name":"A","{key}":[{",".join([item] * width)}]}}'
    return flood(item + ",")


def _in_units(junk):
    return inserted(game(), '"units":[', junk)


def _selections(options):
    selection = json.dumps({"unit": "levy", "options": options}, separators=(",", ":"))
    detachment = f'{{"type":"host","units":[{",".join([selection] * 200)}]}},'
    return inserted(army(), '"detachments":[', detachment * 19)


ITEMS = ["{},", "1,", "[],", '"",', "[[[[[[[]]]]]]],", '{"a":{"a":{}}},', "[{}],"]
ARRAYS = [(game, key) for key in ("units", "categories", "options", "slots", "constraints")]
ARRAYS += [(army, "detachments"), (army, "units")]
OBJECTS = [(game, "{"), (game, '"units":[{'), (army, "{"), (army, '"options":{')]

REFUSED = {
    **{
        f"{item} in {sample.__name__} {key}": lambda sample=sample, key=key, item=item: inserted(
            sample(), f'"{key}":[', flood(item)
        )
        for position, (sample, key) in enumerate(ARRAYS)
        for item in ITEMS[position % 3 :: 3]
    },
    **{
        f"keys in {sample.__name__} {place}": lambda sample=sample, place=place: inserted(
            sample(), place, keys()
        )
        for sample, place in OBJECTS
    },
    **{
        f"{item} under an unknown key": lambda item=item: inserted(
            game(), "{", f'"notes":[{flood(item)}1],'
        )
        for item in ITEMS[::3]
    },
    **{
        f"{item} within every limit": lambda item=item: _in_units(
            nested(item, (100, "options"), (50, "option_groups"))
        )
        for item in ("{}", "1", '{"a":1}', '{"code":"a","name":"A"}', '{"code":"A","name":""}')
    },
    **{
        f"{piece!r} in {key}": lambda key=key, piece=piece: inserted(
            game(), f'"{key}":[', flood(piece)
        )
        for key in ("units", "categories")
        for piece in ("{", "]", ",", '"', "x ", "'a ", "/**/", "//\n", "[{", "[}", "=======\n")
    },
    "unknown keys in every unit": lambda: _in_units(flood(f'{{{keys(2000)}"code":"a"}},')),
    "wide and too deep": lambda: inserted(game(), "{", f'"a":{"[" * 20}{flood("[],")}1{"]" * 20},'),
    "counts of the wrong type": lambda: _selections({f"{n}": "" for n in range(100)}),
    "an array of catalogues": lambda: f"[{flood(json.dumps(game()) + ',')}1]",
}

ACCEPTED = {
    "a repeated key": lambda: inserted(game(), "{", flood('"name":"A",')),
    "a repeated key in a unit": lambda: inserted(game(), '"units":[{', flood('"name":"A",')),
    "a repeated array": lambda: inserted(game(), "{", flood('"units":[{"code":"a","name":"A"}],')),
    "junk in an earlier value": lambda: inserted(game(), "{", f'"units":[{flood("{},")}1],'),
    "junk in a list's earlier value": lambda: inserted(army(), "{", f'"id":[{flood("1,")}1],'),
}
"""The engine keeps only the last value of a key, so it loads these."""

_ROW = '{"code":"a","version":1,"units":[{"code":"kg"}]},'
OTHER_PEOPLES = {
    "rows": lambda: f'{{"rows":[{flood(_ROW, 4_000_000)}1]}}',
    "rows over the limit": lambda: f'{{"rows":[{flood(_ROW, 5_000_000)}1]}}',
    "rows cut off": lambda: f'{{"rows":[{flood(_ROW)}',
    "an array of rows": lambda: "[" + flood('{"code":"a","version":1,"units":"kg","x":1},') + "1]",
    "wide": lambda: f'{{{keys()}"a":{_ROW}"b":1}}',
}
