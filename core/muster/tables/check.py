"""Tables as a second source of truth: the changes that `apply` would make, shown as faults."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from muster.project.linking import Linker
from muster.project.paths import shown
from muster.project.source import Source
from muster.rules import feature_rules as rules
from muster.rules.catalogue.copies import COPIES_DIFFER, COPY_LEFT_BEHIND
from muster.rules.catalogue.copies_editing import edits_between
from muster.rules.catalogue.price_slips import (
    DEAR_EXTRA_MODELS,
    MODEL_PRICE_LEFT_BEHIND,
    PRICE_JUMP,
)
from muster.rules.diagnostics import Diagnostic, Finding
from muster.rules.fix import Append, Fix, Remove, Set, Site, value_at
from muster.syntax.tree import Path
from muster.tables.cells import in_words
from muster.tables.changes import Change, Revision
from muster.tables.drafts import Edit, Known
from muster.tables.refusals import Cause, Refusal
from muster.tables.resolve import resolve
from muster.tables.table import Table, current, known
from muster.wording import plural, quote

Revisions = dict[str, Revision]

_YIELDING_HINTS = (COPIES_DIFFER, DEAR_EXTRA_MODELS, PRICE_JUMP, MODEL_PRICE_LEFT_BEHIND)
"""The hints that don't object to a value that a table gives."""


class Tables:
    """The rows of several files count together, so that one file can hold another's exceptions."""

    def __init__(self, tables: Sequence[Table], known: Sequence[Known]) -> None:
        self.tables, self._read = tables, {table: table.read(known) for table in tables}
        rows = [row for own, _ in self._read.values() for row in own]
        self.rows, self.revisions, self.refusals, *_ = resolve(rows, known, False, "")
        self.notes = [f"{shown(at.path)}: {it.message}" for at in tables for it in self.hints(at)]
        self._findings = cache(lambda path: list(_findings(self.revisions, path)))
        self._given = cache(lambda path: {at for _, at in _placed(self.revisions[path].settled)})

    @classmethod
    def read(cls, paths: Iterable[str], linker: Linker) -> "Tables":
        return cls(list(map(Table, dict.fromkeys(paths))), known(current(linker)))

    def hints(self, table: Table) -> list[Diagnostic]:
        notes = self._read[table][1]
        return [Diagnostic(rules.TABLE_IGNORED, it.message, it.start, it.end) for it in notes]

    def faults(self, table: Table) -> list[Diagnostic]:
        """Return its refused rows, but for those that only fall with another, and its new ones."""
        changes = (change for revision in self.revisions.values() for change in revision.changes)
        new = dict.fromkeys(change.row for change in changes if isinstance(change.edit, Append))
        pending = (Refusal(it, Cause.UNMATCHED, "What this adds isn't there yet.") for it in new)
        faults = []
        for row, cause, reason, other, *_ in *self.refusals, *pending:
            if row.file is table and cause is not Cause.FOLLOWS:
                rule = rules.TABLE_UNMATCHED if cause is Cause.UNMATCHED else rules.BAD_TABLE_ROW
                notes = (other.note("The other row."),) if other else ()
                faults.append(Diagnostic(rule, reason, row.line.start, row.line.end, notes))
        return faults

    def check(self, source: Source, lints: list[Finding]) -> list[Finding]:
        """Return the lints that the tables leave standing, and then the tables' own findings.

        In a catalogue that was edited since it was resolved, those that no longer hold are dropped.
        """
        if source.path not in self.revisions:
            return lints
        old, new = self.revisions[source.path].known.model, source.reading.model
        # Following an overruled hint would cause a mismatch, whose fix would bring the hint back.
        standing = [lint for lint in lints if not self._overrules(source.path, new, lint)]
        own = self._findings(source.path)
        return standing + [it for it in own if _marked(new, it.path) == _marked(old, it.path)]

    def _overrules(self, path: str, model: Any, lint: Finding) -> bool:
        paths = [lint.path] if lint.rule in _YIELDING_HINTS else []
        if lint.rule is COPY_LEFT_BEHIND:
            groups: Any = (value_at(model, it.path[:4]) for it in (lint, lint.causes[0]))
            paths = [lint.path[:4] + getattr(edit, "path", ()) for edit in edits_between(*groups)]
        return bool(paths) and self._given(path).issuperset(paths)


def _marked(model: object, path: Path) -> object:
    item = value_at(model, path[:-1])
    return getattr(item, "code", None), getattr(item, str(path[-1]), None)


def _placed(changes: Iterable[Change]) -> Iterator[tuple[Change, Path]]:
    """Give each change with its whole path in each of its places."""
    return ((it, place + it.edit.path) for it in changes for place in it.places)


def _findings(revisions: Revisions, file: str) -> Iterator[Finding]:
    revision, model = revisions[file], revisions[file].known.model
    for at in revision.rowless if revision.known.loads else ():
        message = f"{quote(model.units[at].name)} has no row in the tables, though most units have."
        yield Finding(rules.TABLE_MISSING, message, path=("units", at, "name"))
    for change, path in _placed(revision.changes):
        row, edit, now, key = change.row, change.edit, value_at(model, path), path[-1]
        if isinstance(edit, Set) and isinstance(key, str) and now != edit.value:
            name = quote(getattr(value_at(model, path[:-1]), "name", change.unit))
            says = in_words(edit.value)
            message = f'{name} has "{key}": {in_words(now)}, but {row.file_name} says {says}.'
            title = f'Change "{key}" to {says}'
        elif isinstance(edit, Remove) and (name := getattr(now, "name", "")):
            message, path = f"{row.file_name} says that {quote(name)} is retired.", (*path, "code")
            title = f"Remove {quote(name)}"
        elif isinstance(edit, Set) and isinstance(key, int):
            message, title = f"{row.file_name} wants this for all the steps.", "Share it"
        else:
            continue
        fixes = partial(_fixes, revisions, file, change, title)
        notes = (row.note(f"The table says so in {row.label}."),)
        yield Finding(rules.TABLE_MISMATCH, message, path=path, notes=notes, fixes=fixes)


def _fixes(revisions: Revisions, path: str, change: Change, title: str, site: Site) -> list[Fix]:
    """A unit's own changes are written together, and so is a row's in every copy."""
    if site.model != revisions[path].known.model:
        return []  # The paths are those of the catalogue that was resolved.
    edits: dict[str, list[Edit]] = {}
    for file in [path] if change.unit else revisions:
        own = (it for it in revisions[file].changes if it.bundle == change.bundle)
        edits[file] = [replace(it.edit, path=whole) for it, whole in _placed(own)]
    if (count := sum(map(len, edits.values()))) > 1:
        title += f", with {plural(count - 1, 'related change')}"
    return [Fix(title, edits.pop(path), elsewhere={file: it for file, it in edits.items() if it})]
