"""Pushing diagnostics: the edited file's at once, the others' whenever there is nothing to do."""

import asyncio
import logging
from collections.abc import Callable, Iterable

import msgspec
from lsprotocol import types

from muster.check import Report
from muster.project.project import Project
from muster.project.source import Identity
from muster.rules.diagnostics import File
from muster.syntax.text import Edit, Text
from muster_lsp.wire import Json, LastDiagnostics, Wire, WireDiagnostic, encode
from muster_lsp.workspace import SLOW_TO_READ, Workspace

MOST_DIAGNOSTICS = 1000

_HEAD_START_SECONDS = 0.1
"""An editor that starts the server is about to open a file, which should come first."""
_BY_URGENCY = {"error": 0, "warning": 1, "hint": 2}
_NONE = hash(b"[]")
_log = logging.getLogger(__name__)


class Publisher:
    def __init__(
        self, workspace: Workspace, wire: Wire, send: Callable[[dict[str, object]], None]
    ) -> None:
        self._workspace = workspace
        self._wire = wire
        self._send = send
        self._edited: dict[str, None] = {}
        self._stale: dict[str, None] = {}
        self.held: set[str] = set()
        """Files just opened, whose first diagnostics wait until their project has been read."""
        self._shown: dict[str, tuple[str, int]] = {}
        """For each file with diagnostics: the URI used, and a hash of what was sent."""
        self._identities: dict[str, Identity] = {}
        self._last: dict[str, LastDiagnostics] = {}
        """Kept for each open file that has been typed in."""
        self.all_found = asyncio.Event()
        """Clear while a project's files are being found, since it may hold a list's catalogue."""
        self._work = asyncio.Event()
        self._points: dict[str, object] = {}
        self.on_repriced: Callable[[], None] = lambda: None
        """Called when an open list's points change without an edit to it."""

    def edited(self, path: str) -> None:
        self._edited[path] = None

    def editing(self, path: str, text: Text, edit: Edit) -> None:
        """Take note of an edit that is about to be made to an open file."""
        self._last.setdefault(path, LastDiagnostics(self._wire)).edited(text, edit)

    def stale(self, paths: Iterable[str]) -> None:
        self._stale |= dict.fromkeys(paths)
        self._work.set()

    def stale_project(self, project: Project) -> None:
        # By family, so that a catalogue is read once for all of its lists.
        saved = sorted(project.saved.values(), key=lambda source: source.identity.code)
        self.stale([*project.buffers, *self._workspace.unsaved.buffers])
        self.stale(source.path for source in saved if source.identity.kind)
        self._stale_tables(project)

    def stale_shown(self) -> None:
        self.stale(list(self._shown))

    def stale_all(self) -> None:
        self.stale_shown()
        for project in self._workspace.all_projects():
            self.stale_project(project)

    def stale_dependents(self, identities: Iterable[Identity]) -> None:
        """Mark the files that such catalogues bear on, as those come, change or go."""
        codes = {code for kind, code, _ in identities if kind == "catalogue"}
        for project in self._workspace.all_projects() if codes else ():
            # A list with no catalogue is told of those that it might have meant.
            orphans = project.codes("list") - project.codes("catalogue")
            for code in sorted(codes | orphans):
                self._stale_family(project, code)

    def stale_for_table(self, path: str) -> None:
        """Mark what a table bears on, as its text changes."""
        for root, tables in self._workspace.tables.items():
            if path in tables.paths:
                project = self._workspace.projects[root]
                self.stale(source.path for source in project.catalogues())
                self._stale_tables(project)

    def _stale_family(self, project: Project, code: str) -> None:
        family = project.members("list", code) + project.members("catalogue", code)
        self.stale(source.path for source in family)
        self._stale_tables(project)

    def _stale_tables(self, project: Project) -> None:
        """Put the tables last, when all that they depend on has been looked at."""
        for path in self._workspace.tables[project.root].paths if project.root else ():
            self._stale.pop(path, None)
            self.stale([path])

    def publish_edited(self) -> None:
        for path in [path for path in self._edited if path not in self.held]:
            del self._edited[path]
            self._publish(path, always=True)
            if path in self._workspace.open:
                self._follow_up(path)
            else:
                self.stale_for_table(path)
            self._stale.pop(path, None)

    def _follow_up(self, path: str) -> None:
        file = self._workspace.open[path]
        was, now = self._identities.get(path), file.buffer.identity
        self._identities[path] = now
        saved = file.project.saved.get(path)
        if was is None or was[:2] != now[:2] or file.buffer.stamp is None:
            earlier = [was] if was else [saved.identity] if saved else []
            self.stale_dependents([*earlier, now])
        elif now.kind == "catalogue":
            for project in self._workspace.all_projects():
                self._stale_family(project, now.code)
        file.buffer.document.prepare_for_edits()

    def forget(self, path: str) -> None:
        self._identities.pop(path, None)
        self._edited.pop(path, None)
        self._points.pop(path, None)
        self._last.pop(path, None)
        self.held.discard(path)

    async def run(self) -> None:
        last: tuple[Project, str] | None = None
        await asyncio.sleep(_HEAD_START_SECONDS)
        while True:
            await self._work.wait()
            await self.all_found.wait()
            # One turn of the loop notices a message, and the next ones hand it to its reader.
            for _ in range(3):
                await asyncio.sleep(0)
            opened = (path for path in self._workspace.open if path in self._stale)
            path = next(opened, None) or next(iter(self._stale), None)
            if path is None:
                self._work.clear()
                continue
            del self._stale[path]
            await self._read_off_the_loop(path)
            if path not in self.held:
                self._publish(path, always=False)
            found = self._workspace.find(path)
            family = found and (found[0], found[1].identity.code)
            if last is not None and last != family:
                last[0].release_if_large(last[1])
            last = family

    async def _read_off_the_loop(self, path: str) -> None:
        """Read a big file on a thread, since that takes long enough to hold up a keystroke."""
        found = self._workspace.find(path)
        if found and found[1].size > SLOW_TO_READ:
            await asyncio.to_thread(found[1].read_in_advance)

    def _publish(self, path: str, always: bool) -> None:
        try:
            self._publish_if_new(path, always)
        except Exception:  # One file must not stop the others' diagnostics.
            _log.exception("Can't check %r", path)

    def _publish_if_new(self, path: str, always: bool) -> None:
        found = self._workspace.diagnose(path)
        report = found[1] if found else Report([])
        diagnostics = encode(self._diagnostics(*found) if found else [])
        uri, digest = self._workspace.uri_of(path), hash(diagnostics)
        old_uri, old_digest = self._shown.pop(path, (uri, _NONE))
        file = self._workspace.opened(path)
        if file is None:
            uri = old_uri
        elif old_uri != uri:
            self._notify({"uri": old_uri, "diagnostics": []})
        if digest != _NONE:
            self._shown[path] = uri, digest
        if always or (uri, digest) != (old_uri, old_digest):
            version = {} if file is None else {"version": file.version}
            self._notify({"uri": uri, **version, "diagnostics": msgspec.Raw(diagnostics)})
        if file is not None:
            points = report.verdict and report.verdict.costing.units
            if self._points.get(path, points) != points and not always:
                self.on_repriced()
            self._points[path] = points

    def _notify(self, params: Json) -> None:
        self._send({"method": types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, "params": params})

    def _diagnostics(self, file: File, report: Report) -> list[object]:
        found = report.diagnostics
        last = self._last.get(file.path) or LastDiagnostics(self._wire)
        if len(found) <= MOST_DIAGNOSTICS:
            return [*last.encoded(file, found)]
        # Hints must not crowd out errors.
        found = sorted(found, key=lambda diagnostic: _BY_URGENCY[diagnostic.severity])
        more = len(found) - MOST_DIAGNOSTICS
        message = (
            f"Only the first {MOST_DIAGNOSTICS:,} problems are shown; there are {more:,} more."
        )
        range_ = self._wire.diagnostic(file, found[MOST_DIAGNOSTICS]).range
        rest = WireDiagnostic(range_, types.DiagnosticSeverity.Information.value, "muster", message)
        return [*last.encoded(file, found[:MOST_DIAGNOSTICS]), rest]
