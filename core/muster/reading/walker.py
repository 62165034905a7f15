"""The slow path: a positioned tree to a model, with every fault on the way.

It always returns a model. What it could not read is marked as unread, and is not reported twice.
"""

from collections.abc import Sequence
from typing import NamedTuple

from muster.model.fields import NAME, UNREAD_NUMBER, UNREAD_TEXT, Spelling
from muster.model.schema import (
    RECORDS,
    Boolean,
    Choice,
    Counts,
    Integer,
    Key,
    ListOf,
    RecordOf,
    Spec,
    Variants,
    is_whole,
    unread,
)
from muster.reading.fast_path import SHAPES
from muster.reading.locating import anchor
from muster.reading.reading import MOST_FAULTS
from muster.rules import keys as key_rules
from muster.rules import values as value_rules
from muster.rules.diagnostics import Diagnostic
from muster.rules.spelling import badly_spelled
from muster.syntax.elements import Items
from muster.syntax.lexer import LITERAL, Damage, Token
from muster.syntax.stream import MOST_ITEMS
from muster.syntax.tree import Array, Member, Node, Object
from muster.wording import closest, fold, quote

_ALL_KEYS = {name for record in RECORDS.values() for name in record.keys}


def _resembles(node: Node, spec: Spec) -> bool:
    """Whether a value is of roughly the right sort: text, a number or boolean, or a container."""
    if isinstance(node, Token):
        return isinstance(spec, Spelling | Choice) == isinstance(node.value, str) and not (
            isinstance(spec, ListOf | Counts)
        )
    return isinstance(spec, ListOf | Counts)


class _Walked(NamedTuple):
    """What an item of a top-level array gave, with offsets from its start."""

    value: object
    is_whole: bool
    faults: list[Diagnostic]
    stops: list[int]
    flooded: bool


class Walker:
    def __init__(self, text: str) -> None:
        self._text = text
        self.faults: list[Diagnostic] = []
        self.stops: list[int] = []
        """Where a value was left unread, since there were too many faults already."""
        self.flooded = False
        """The parser stopped in an array that is far too long, and a fault says so."""
        self._partly_read: dict[int, list[int]] = {}
        """By the `id` of a top-level array in the model: which of its items hold unread values."""
        self._left_gap = False
        """Something that bears on lists was left unread."""
        self._misplaced = False
        """A bracket was guessed nearby, so values may have landed in the wrong container."""

    def read(self, node: Node, spec: Spec, label: str) -> object:
        """`label` is what messages call the value."""
        if len(self.faults) >= MOST_FAULTS:
            self.stops = self.stops or [node.start]
            return self._unread(spec)
        if isinstance(node, Token):
            return self._scalar(node, spec, label)
        outer, self._misplaced = self._misplaced, self._misplaced or node.damage == Damage.BRACKETS
        try:
            if isinstance(spec, RecordOf | Variants) and isinstance(node, Object):
                return self._record(node, spec)
            if isinstance(spec, ListOf) and (items := self._as_list(node)) is not None:
                return self._list(node, items, spec, label)
            if isinstance(spec, Counts):
                return self._counts(node, spec, label)
            if not self._misplaced:
                self.faults.append(value_rules.wrong_type(label, spec, node, self._text))
            return self._unread(spec)
        finally:
            self._misplaced = outer

    def _unread(self, spec: Spec) -> object:
        self._left_gap |= spec is not NAME
        return unread(spec)

    def _scalar(self, token: Token, spec: Spec, label: str) -> object:
        value = token.value
        if token.unreadable:
            return self._unread(spec)
        if isinstance(spec, Spelling) and isinstance(value, str):
            if spec.matches(value):
                return value
            fault = badly_spelled(spec, token)
        elif isinstance(spec, Integer) and type(value) is int:
            if spec.low <= value <= spec.high:
                return value
            fault = value_rules.out_of_range(label, spec, token, self._text)
        elif isinstance(spec, Choice) and isinstance(value, str):
            if value in spec.values:
                return value
            fault = value_rules.bad_choice(label, spec, token)
        elif isinstance(spec, Boolean) and isinstance(value, bool):
            return value
        elif self._misplaced:
            return self._unread(spec)
        else:
            fault = value_rules.wrong_type(label, spec, token, self._text)
        self.faults.append(fault)
        return self._unread(spec)

    def _members(self, node: Object) -> dict[str, Member]:
        """The members that count: the last of each name, at the first one's position."""
        members: dict[str, Member] = {}
        for member in node.members:
            if member.key.unreadable or member.value is None:
                continue
            if (first := members.get(member.name)) and not self._misplaced:
                self.faults.append(key_rules.duplicate_key(member.key, first.key))
            members[member.name] = member
        return members

    def _record(self, node: Object, spec: RecordOf | Variants) -> object:
        if node.accepted is not None and node.shape is SHAPES.get(spec):
            return node.accepted
        members = self._members(node)
        known = self._variant(members, spec) if isinstance(spec, Variants) else spec
        keys = known.keys
        values: dict[str, object] = {}
        doubts: set[str] = set()
        damaged = self._misplaced or bool(node.damage)
        for name, member in members.items():
            assert member.value is not None
            if name in keys:
                values[name] = self._field(member.value, keys[name])
            elif not self._misplaced or (name not in _ALL_KEYS and closest(name, keys)):
                self._unknown_key(member, known, members, values, doubts, damaged)
        for name, key in keys.items():
            if name in values:
                continue
            if key.required and not damaged:
                span = anchor(node, known)
                self.faults.append(key_rules.missing_key(key, known, list(members), span))
            if key.required or damaged or name in doubts:
                values[name] = self._unread(key.spec)
        return self._unread(known) if isinstance(known, Variants) else known.made_of(values)

    def _variant(self, members: dict[str, Member], spec: Variants) -> RecordOf | Variants:
        tag = members[spec.key.name].value if spec.key.name in members else None
        return spec.records.get(str(tag.value), spec) if isinstance(tag, Token) else spec

    def _field(self, node: Node, key: Key) -> object:
        if key.nullable and isinstance(node, Token) and node.kind == LITERAL and node.value is None:
            return dict(key.default) if isinstance(key.default, dict) else key.default
        return self.read(node, key.spec, quote(key.name))

    def _unknown_key(
        self,
        member: Member,
        spec: RecordOf | Variants,
        members: dict[str, Member],
        values: dict[str, object],
        doubts: set[str],
        damaged: bool,
    ) -> None:
        """Report it. Adds to `values` if it is a misspelling, and else to the `doubts`."""
        meant = key_rules.meant_key(member.name, spec)
        if meant in members or meant in values:
            meant = None
        restyled = meant is not None and fold(meant) == fold(member.name)
        rivals = (name for name in members if fold(name) == fold(member.name))
        safe = restyled and not damaged and len(list(rivals)) == 1
        self.faults.append(key_rules.unknown_key(member, spec, meant, safe))
        assert member.value is not None
        if meant is None:
            # It may stand for any absent key of its type, whose default is then only a guess.
            for name, key in spec.keys.items():
                if not (key.required or name in members) and _resembles(member.value, key.spec):
                    doubts.add(name)
            return
        # Read on as if it were spelled right, so that the one slip doesn't also leave a gap.
        reported, key = len(self.faults), spec.keys[meant]
        values[meant] = self._field(member.value, key)
        if not restyled and not (isinstance(member.value, Array) and isinstance(key.spec, ListOf)):
            del self.faults[reported:]

    def _as_list(self, node: Object | Array) -> Sequence[Node] | None:
        """The engine also takes {"0": …, "1": …} for an array."""
        if isinstance(node, Array):
            return node.items
        names = list(dict.fromkeys(member.name for member in node.members))
        if node.damage or names != list(map(str, range(len(names)))):
            return None
        return [member.value for member in self._members(node).values() if member.value]

    def _list(
        self, node: Object | Array, items: Sequence[Node], spec: ListOf, label: str
    ) -> tuple[object, ...]:
        if len(items) == MOST_ITEMS and node.damage == Damage.CUT_SHORT:
            self._flood(label, spec.most, anchor(items[spec.most], spec.item))
            return (self._unread(spec.item),)
        partly_read = None
        if isinstance(items, Items):
            values, partly_read, doubtful = self._elements(items, spec.item)
        else:
            values = [self.read(item, spec.item, f"An item of {label}") for item in items]
            doubtful = False
        if doubtful or self._misplaced or node.damage == Damage.CUT_SHORT:
            values.append(self._unread(spec.item))
        elif len(values) > spec.most:
            self._too_many(label, len(values), spec.most, anchor(items[spec.most], spec.item))
        elif len(values) < spec.fewest:
            self.faults.append(value_rules.too_few_items(label, spec, node))
            values.append(self._unread(spec.item))
        result = tuple(values)
        if partly_read is not None and len(values) >= len(items):
            self._partly_read[id(result)] = [*partly_read, *range(len(items), len(values))]
        return result

    def partly_read(self, items: tuple[object, ...]) -> list[int]:
        """The positions in an array of the model that hold unread values."""
        if id(items) in self._partly_read:
            return self._partly_read[id(items)]
        return [index for index, item in enumerate(items) if not is_whole(item)]

    def _elements(self, items: Items, spec: Spec) -> tuple[list[object], list[int], bool]:
        """Read a top-level array, walking only the items that are neither clean nor known.

        Gives the values, the positions of those partly read, and whether items may be missing.
        """
        run = items.run
        if not isinstance(spec, RecordOf | Variants) or run.shape is not SHAPES.get(spec):
            return [], [], True
        values = run.values.copy()
        partly_read: list[int] = []
        doubtful = False
        for index, start, element in run.faulty():
            if values[index] is not None:
                continue  # Only what follows the item is wrong.
            if len(self.faults) >= MOST_FAULTS:
                self.stops = self.stops or [start]
                return values[:index], partly_read, True
            if element.walk is None:
                walker = Walker(self._text)
                walker._misplaced = element.guessed_bracket
                value = walker.read(items[index], spec, "This item")
                element.walk = _Walked(
                    value,
                    not walker._left_gap,
                    [fault.moved(-start) for fault in walker.faults],
                    [stop - start for stop in walker.stops],
                    walker.flooded,
                )
            values[index], whole, faults, stops, flooded = element.walk
            self.faults += [fault.moved(start) for fault in faults]
            if stops or flooded:
                self.stops += [stop + start for stop in stops]
                self.flooded |= flooded
            doubtful |= element.guessed_bracket
            if not whole:
                partly_read.append(index)
        return values, partly_read, doubtful

    def _counts(self, node: Object | Array, spec: Counts, label: str) -> dict[str, object]:
        counts: dict[str, object] = {}
        parts = node.items if isinstance(node, Array) else [member.key for member in node.members]
        if len(parts) == MOST_ITEMS and node.damage == Damage.CUT_SHORT:
            self._flood(label, spec.most, anchor(parts[spec.most], None))
            return {UNREAD_TEXT: UNREAD_NUMBER}
        entries: list[tuple[str, Node | None, Node]]
        if isinstance(node, Array):
            if any(not isinstance(item, Token) or item.kind != LITERAL for item in node.items):
                self.faults.append(value_rules.wrong_type(label, spec, node, self._text))
                return {UNREAD_TEXT: UNREAD_NUMBER}
            entries = [(str(index), item, item) for index, item in enumerate(node.items)]
        else:
            entries = [
                (name, member.value, member.key) for name, member in self._members(node).items()
            ]
        for code, value, place in entries:
            assert value is not None and isinstance(place, Token)
            number = self.read(value, spec.value, f"The count of {quote(code)}")
            if not spec.key.matches(code):
                self.faults.append(badly_spelled(spec.key, place))
                code = UNREAD_TEXT
            counts[code] = number
        if node.damage or self._misplaced:
            counts[UNREAD_TEXT] = UNREAD_NUMBER
        elif len(entries) > spec.most:
            self._too_many(label, len(entries), spec.most, anchor(entries[spec.most][2], None))
        return counts

    def _too_many(self, label: str, found: int, most: int, span: tuple[int, int]) -> None:
        self.faults.append(value_rules.too_many_items(label, found, most, span))

    def _flood(self, label: str, most: int, span: tuple[int, int]) -> None:
        self.flooded = True
        message = (
            f"{label} holds at most {most:,} items, but has over {MOST_ITEMS:,}. "
            "The excess starts here, and the rest of the file is not read."
        )
        self.faults.append(Diagnostic(value_rules.ITEM_COUNT, message, *span))
