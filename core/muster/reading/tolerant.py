"""Reading a text that the fast path turned down: its kind, a model, and every fault."""

from operator import attrgetter

from muster.model.catalogue import Catalogue
from muster.model.schema import unread
from muster.reading.fast_path import DOCUMENT_SHAPE
from muster.reading.kinds import SPECS, Kind, Model, kind_of_tree
from muster.reading.reading import MOST_FAULTS, Reading
from muster.reading.skimming import as_the_engine_reads, skim
from muster.reading.walker import Walker
from muster.rules.diagnostics import Diagnostic
from muster.rules.json_text import SYNTAX, TOO_MANY_ERRORS, slip_fault
from muster.rules.keys import DUPLICATE_KEY
from muster.rules.values import WRONG_TYPE
from muster.syntax.elements import Parse, Run
from muster.syntax.lexer import CONFLICT, Damage, Slip, Token
from muster.syntax.parser import parse
from muster.syntax.scanner import is_malformed
from muster.syntax.text import Text
from muster.syntax.tree import Array, Object

_STOPPED = "Too much is wrong before this to go on, so the rest of the file is not read."


def read_tolerantly(text: Text, content: str, kind: Kind | None, reusable: list[Run]) -> Reading:
    """`content` is as much of the text as is to be read."""
    parsed = parse(content, DOCUMENT_SHAPE, reusable)
    slips = _slips(parsed, content)
    stops = [slip.start for slip in slips if slip.kind == "stopped"]
    slips = [slip for slip in slips if slip.kind != "stopped"]
    kind = kind or _kind(content, parsed, bool(slips), bool(stops))
    if kind is None:
        return Reading(text, None, None, parsed)

    walker, spec, root = Walker(content), SPECS[kind], parsed.root
    model = walker.read(root, spec, f"A {spec.noun}") if isinstance(root, Object) else unread(spec)
    assert isinstance(model, Model)
    reading = Reading(text, kind, model, parsed)
    reading.faults = [*map(slip_fault, slips[:MOST_FAULTS]), *walker.faults]
    if isinstance(model, Catalogue):
        for key in ("units", "detachment_types", "constraints"):
            reading.partly_read += (
                (key, index) for index in walker.partly_read(getattr(model, key))
            )

    if isinstance(root, Token | Array):
        reading.faults += _not_an_object(spec.noun, root)
    stops += [slip.start for slip in slips[MOST_FAULTS:][:1]] + walker.stops
    if stops:
        _account_for_stop(reading, min(stops), explained=walker.flooded or isinstance(root, Array))
    return reading


def _kind(content: str, parsed: Parse, has_slips: bool, stopped: bool) -> Kind | None:
    if stopped and not has_slips and (top := skim(content)):
        return top.kind
    root = parsed.root
    ended_early = root is not None and bool(content[root.end :].strip())
    has_keys = isinstance(root, Object) and bool(root.members)
    keys_may_hide = stopped or parsed.guessed_bracket or ended_early or (has_slips and not has_keys)
    return kind_of_tree(content, parsed.root, keys_may_hide)


def _not_an_object(noun: str, root: Token | Array) -> list[Diagnostic]:
    if root.unreadable if isinstance(root, Token) else root.damage == Damage.BRACKETS:
        return []  # A slip has been reported for it.
    message = f"A {noun} must be in curly brackets, {{ }}."
    if isinstance(root, Array) and root.items:
        message = f"This is wrapped in [ ], but a file holds just one {noun}, in {{ }}."
    return [Diagnostic(WRONG_TYPE, message, root.start, root.start + 1)]


def _account_for_stop(reading: Reading, offset: int, explained: bool) -> None:
    """The part that wasn't read must neither change the verdict nor be passed over in silence."""
    assert reading.kind is not None
    content = reading.text.content
    reading.stopped_early = True
    model = as_the_engine_reads(SPECS[reading.kind], content)
    if isinstance(model, Model):
        reading.model, reading.partly_read = model, []
        reading.faults = [fault for fault in reading.faults if fault.rule is DUPLICATE_KEY]
    elif is_malformed(content):
        reading.faults.append(Diagnostic(SYNTAX, _STOPPED, offset, offset + 1))
    elif not explained:
        reading.faults.append(Diagnostic(TOO_MANY_ERRORS, _STOPPED, offset, offset + 1))


def _slips(parsed: Parse, content: str) -> list[Slip]:
    slips = list(parsed.slips)
    for run in parsed.runs:
        for _, start, element in run.faulty():
            slips += (slip.moved(start) for slip in element.slips)
    slips.sort(key=attrgetter("start"))
    # The markers of one merge conflict may lie in different elements, yet are one slip.
    kept, in_conflict = [], False
    for slip in slips:
        if slip.message != CONFLICT:
            kept.append(slip)
            continue
        opens = content[slip.start] == "<"
        if opens or not in_conflict:
            kept.append(slip)
        in_conflict = opens
    return kept
