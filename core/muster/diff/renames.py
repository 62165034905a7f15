"""Which item of a new catalogue is which of the old one.

An item with a new code counts as renamed only on evidence: the same or nearly the same name, or
contents that nothing else shares. A price or a set of slots is no evidence, since many are alike.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import product
from operator import attrgetter
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from muster.model.catalogue import Catalogue, DetachmentType, Group, Option, Unit
from muster.model.fields import Record
from muster.wording import closest

Item = TypeVar("Item")
Coded = Unit | Group | Option | DetachmentType
Named = TypeVar("Named", bound=Coded)
AnyRecord = TypeVar("AnyRecord", bound=Record)

_WORD = r"[^\s!-*,-/:-@\[-`{-~\u2010-\u201f]+"
"""All but spaces and punctuation. A plus counts, and so do the vowel signs of other scripts."""
_MOST_COMPARED = 10_000
"""With more pairs than this left over, the catalogue was rewritten, and near names mean little."""


def paired(
    old: Iterable[Item], new: Iterable[Item], key: Callable[[Item], Hashable]
) -> Iterator[tuple[Item | None, Item | None]]:
    """Pair the items with equal keys, in order. The others get None for a partner."""
    waiting = _by_key(old, key)
    for item in new:
        partners = waiting.get(key(item))
        yield partners.pop(0) if partners else None, item
    for left in waiting.values():
        yield from ((item, None) for item in left)


def matched(old: Sequence[Named], new: Sequence[Named]) -> list[tuple[Named | None, Named | None]]:
    """Pair the items by code, and then those that were renamed."""
    code = attrgetter("code")
    if [*map(code, old)] == [*map(code, new)]:
        return list(zip(old, new, strict=True))
    pairs = list(paired(old, new, code))
    # A code stands for something else once its name has gone to a new code.
    arrivals = {now.name for was, now in pairs if now and not was}
    kept = [
        (was, now)
        for was, now in pairs
        if was and now and (was.name == now.name or was.name not in arrivals)
    ]
    gone = _without(old, [was for was, _ in kept])
    return [*kept, *renamed(gone, _without(new, [now for _, now in kept]), old, new)]


def _without(items: Sequence[Named], taken: Iterable[Named]) -> list[Named]:
    """Go by identity, since two groups of a unit may be equal."""
    ids = set(map(id, taken))
    return [item for item in items if id(item) not in ids]


def renamed(
    gone: Sequence[Named], come: Sequence[Named], old: Sequence[Named], new: Sequence[Named]
) -> Iterator[tuple[Named | None, Named | None]]:
    """Pair the items whose codes have gone and come. `old` and `new` include those that stayed."""
    searches: list[Callable[..., Iterable[tuple[Any, Any]]]] = [
        partial(_with_equal, lambda item: (_letters(item), _unnamed(item))),
        partial(_with_equal, _letters),
        _with_near_names,
        partial(_with_own_contents, old, new),
    ]
    for search in searches:
        if gone and come:
            pairs = _unrivalled(list(search(gone, come)))
            yield from pairs
            taken = [item for pair in pairs for item in pair]
            gone, come = _without(gone, taken), _without(come, taken)
    yield from ((None, item) for item in come)
    yield from ((item, None) for item in gone)


def _by_key(items: Iterable[Item], key: Callable[[Item], Hashable]) -> dict[Hashable, list[Item]]:
    found = defaultdict(list)
    for item in items:
        found[key(item)].append(item)
    return found


def _unrivalled(pairs: list[tuple[Named, Named]]) -> list[tuple[Named, Named]]:
    """Return the pairs in which neither item could have another partner."""
    uses = Counter(id(item) for pair in pairs for item in pair)
    return [(was, now) for was, now in pairs if uses[id(was)] == uses[id(now)] == 1]


def _with_equal(
    key: Callable[[Item], Hashable], gone: Iterable[Item], come: Iterable[Item]
) -> Iterator[tuple[Item, Item]]:
    """Pair the items that share a key with each other, and with no third."""
    earlier = _by_key(gone, key)
    for value, later in _by_key(come, key).items():
        if value and len(later) == len(earlier.get(value, ())) == 1:
            yield earlier[value][0], later[0]


def _with_near_names(gone: Sequence[Named], come: Sequence[Named]) -> Iterator[tuple[Named, Named]]:
    for was, now in product(gone, come) if len(gone) * len(come) <= _MOST_COMPARED else ():
        likeness = _likeness(was.name, now.name)
        # A "Heavy bow" is no "Bow", and an option has no contents to tell by.
        may_be_same = likeness == "more words" and not isinstance(was, Option)
        if likeness == "respelt" or (may_be_same and _contents(was) == _contents(now)):
            yield was, now


@lru_cache(maxsize=_MOST_COMPARED)
def _likeness(old: str, new: str) -> Literal["respelt", "more words", None]:
    fewer, more = sorted((_words(old), _words(new)), key=len)
    if len(fewer) == len(more) and all(map(_is_near, fewer, more)):
        return "respelt"
    return "more words" if {*fewer} <= {*more} else None


def _with_own_contents(
    old: Sequence[Named], new: Sequence[Named], gone: Sequence[Named], come: Sequence[Named]
) -> Iterator[tuple[Named, Named]]:
    for was, now in _with_equal(_contents, filter(_options, gone), come):
        rivals = [item for item in (*old, *new) if _outline(item) == _outline(was)]
        if sum(_options(item) == _options(was) for item in rivals) == 2:
            yield was, now


@lru_cache(maxsize=1024)
def _words(name: str) -> list[str]:
    """Return a name's words, without case, accents or punctuation."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.findall(_WORD, plain) or [name]


def _letters(item: Coded) -> str:
    return "".join(_words(item.name))


def _is_near(old: str, new: str) -> bool:
    """Return whether two words are a slip apart. "II" and "III", or "Fire" and "Mire", are not."""
    may_slip = old[0] == new[0] and max(len(old), len(new)) > 3 and (old + new).isalpha()
    return old == new or (may_slip and closest(old, [new], most_slips=1) is not None)


def _unnamed(item: Coded) -> Coded:
    return replace(item, code="", name="")


def all_options(unit: Unit) -> list[Option]:
    return [option for group in unit.option_groups for option in group.options]


def _options(item: Coded) -> frozenset[str]:
    options = all_options(item) if isinstance(item, Unit) else getattr(item, "options", ())
    return frozenset(option.code for option in options)


def _outline(item: Coded) -> Hashable:
    if isinstance(item, Unit):
        return item.categories, item.min_models, item.max_models
    return getattr(item, "slots", ())


def _contents(item: Coded) -> Hashable:
    """Return what an item is made of, without the prices, which often change along with a name."""
    return _outline(item), _options(item)


def surely_the_same(old: Sequence[Named], new: Sequence[Named]) -> Iterator[tuple[Named, Named]]:
    """A rename is sure if the name has stayed, or all else and options that no other item has."""
    for was, now in matched(old, new):
        if was and now and (was.code == now.code or _letters(was) == _letters(now)):
            yield was, now
        elif was and now and _unnamed(was) == _unnamed(now):
            yield from _with_own_contents(old, new, [was], [now])


def in_new_codes(old: AnyRecord, new: AnyRecord) -> AnyRecord:
    """Return a record with the new codes of all its parts that are surely the same."""
    parts: dict[str, Any] = {"code": getattr(new, "code", "")}
    for key in "units", "detachment_types", "option_groups", "options":
        if (items := getattr(old, key, ())) != (others := getattr(new, key, ())):
            sure = {id(was): in_new_codes(was, now) for was, now in surely_the_same(items, others)}
            parts[key] = tuple(sure.get(id(item), item) for item in items)
    return replace(old, **parts)


def renamed_categories(old: Catalogue, new: Catalogue) -> dict[str, str]:
    """Return the new codes of the categories that have the same units under another code."""
    kept = {unit.code for unit in old.units} & {unit.code for unit in new.units}
    before, after = _members(old, kept), _members(new, kept)
    members = before | after
    gone, come = before.keys() - after.keys(), after.keys() - before.keys()
    return dict(sorted(_with_equal(lambda category: tuple(members[category]), gone, come)))


def _members(catalogue: Catalogue, among: set[str]) -> dict[str, list[str]]:
    """Return some units' codes by category, for each category that the catalogue mentions."""
    mentioned = [slot.category for kind in catalogue.detachment_types for slot in kind.slots]
    mentioned += (rule.category for rule in catalogue.constraints if rule.category)
    members: dict[str, list[str]] = {category: [] for category in mentioned}
    for unit in sorted(catalogue.units, key=attrgetter("code")):
        for category in unit.categories:
            members.setdefault(category, []).extend(among & {unit.code})
    return members


def with_categories(catalogue: Catalogue, new_codes: dict[str, str]) -> Catalogue:
    """Return the catalogue with some of its categories renamed."""
    units = [
        replace(unit, categories=tuple(new_codes.get(code, code) for code in unit.categories))
        for unit in catalogue.units
    ]
    types = [
        replace(kind, slots=recoded_records(kind.slots, "category", new_codes))
        for kind in catalogue.detachment_types
    ]
    rules = recoded_records(catalogue.constraints, "category", new_codes)
    return replace(catalogue, units=tuple(units), detachment_types=tuple(types), constraints=rules)


def recoded_records(
    records: Iterable[AnyRecord], key: str, new_codes: dict[str, str]
) -> tuple[AnyRecord, ...]:
    """Return the records, with the new code under a key wherever it held an old one."""
    codes = ((record, getattr(record, key)) for record in records)
    return tuple(replace(record, **{key: new_codes.get(code, code)}) for record, code in codes)
