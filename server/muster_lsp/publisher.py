"""Pushing diagnostics: the edited file's at once, the others' whenever there is nothing to do."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from msgspec import Raw, Struct

from muster.check import Report
from muster.project.source import Buffer, Identity, Source
from muster.rules.diagnostics import Diagnostic, File
from muster.syntax.text import Edit, Text
from muster_lsp.connection import Json, encode, logged
from muster_lsp.editor import SEVERITIES, Editor, Position
from muster_lsp.live_project import LiveProject
from muster_lsp.workspace import OpenFile, Workspace

MOST_DIAGNOSTICS = 1000

_HEAD_START_SECONDS = 0.1
"""An editor that starts the server is about to open a file, which should come first."""
_LONGEST_HOLD_SECONDS = 0.5
_QUICK_TO_READ = 64 * 1024
_RULES = Identity("rules")
_NONE = hash(b"[]")


class _Sent(Struct):
    diagnostic: Diagnostic
    wire: Json
    json: Raw


class LastDiagnostics:
    """Reuses the JSON of a file's diagnostics that a keystroke left alone, or only moved."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._sent: dict[int, _Sent] = {}
        """What was last sent, by the offset where each diagnostic starts."""
        self._edit: tuple[Edit, Position] | None = None
        """The edit since they were sent, and where it ended in the old text."""

    def edited(self, old: Text, edit: Edit) -> None:
        """Take note of an edit. This must be called for every edit, before it is made."""
        if self._edit is not None:
            self._sent = {}  # Several edits at once are rare enough to start afresh.
        self._edit = (edit, self._editor.position(old, edit.end)) if self._sent else None

    def encoded(self, file: File, diagnostics: Sequence[Diagnostic]) -> list[Raw]:
        (start, end, typed), old_end = self._edit or (Edit(0, 0, ""), Position(0, 0))
        resume = start + len(typed)
        new_end = self._editor.position(file.text, resume) if self._edit else old_end
        is_displaced = new_end != old_end
        last, found = self._sent, []
        self._sent, self._edit = {}, None
        for diagnostic in diagnostics:
            low, high = _extent(diagnostic)
            # A diagnostic that touches the edit is made anew: it may have moved with either side.
            is_after = low > resume
            shift = resume - end if is_after else 0
            is_untouched = is_after or (low >= 0 and high < start)
            sent = last.pop(diagnostic.start - shift, None) if is_untouched else None
            if sent is None or not _is_same(sent.diagnostic, diagnostic, shift):
                wire = self._editor.diagnostic(file, diagnostic)
                sent = _Sent(diagnostic, wire, Raw(encode(wire)))
            elif is_after and is_displaced and _move(sent.wire, old_end, new_end):
                sent.json = Raw(encode(sent.wire))
            sent.diagnostic, self._sent[diagnostic.start] = diagnostic, sent
            found.append(sent.json)
        return found


def _extent(diagnostic: Diagnostic) -> tuple[int, int]:
    """Return the span of all its places. It starts at -1 if a note is in another file."""
    low, high = diagnostic.start, diagnostic.end
    for note in diagnostic.notes:
        low, high = min(low, -1 if note.file else note.start), max(high, note.end)
    return low, high


def _is_same(old: Diagnostic, new: Diagnostic, shift: int) -> bool:
    if old is new:
        return True
    if old.message != new.message or old.rule is not new.rule or old.level != new.level:
        return False
    for note, other in zip(old.notes, new.notes, strict=False):
        moved_alike = note.start + shift == other.start and note.end + shift == other.end
        if note.file or not moved_alike or note.message != other.message:
            return False
    return old.end + shift == new.end and len(old.notes) == len(new.notes)


def _move(diagnostic: Json, old: Position, new: Position) -> bool:
    """Shift its ranges as the text after `old` is now after `new`. Return whether any moved."""
    places, has_moved = [diagnostic], False
    for related in diagnostic.get("relatedInformation", ()):
        places.append(related["location"])
    for place in places:
        if new.line != old.line or place["range"].start.line == old.line:
            place["range"], has_moved = place["range"].moved(old, new), True
    return has_moved


class _Shown(NamedTuple):
    uri: str
    digest: int = _NONE
    version: int | None = None
    points: object = None


class Publisher:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._workspace = editor.workspace
        self._edited: dict[str, None] = {}
        self._stale: dict[str, None] = {}
        self._held: dict[str, asyncio.Task[None]] = {}
        self._shown: dict[str, _Shown] = {}
        """What was last sent for each file that is open or has diagnostics."""
        self._last: dict[str, LastDiagnostics] = {}
        """Kept for each open file that has been typed in."""
        self._work, self.unpaused = asyncio.Event(), asyncio.Event()
        self.unpaused.set()

    # What is out of date

    def edited(self, path: str) -> None:
        self._held.pop(path, None)
        self._edited[path] = None

    def editing(self, path: str, text: Text, edit: Edit) -> None:
        """Take note of an edit that is about to be made to an open JSON file."""
        self._last.setdefault(path, LastDiagnostics(self._editor)).edited(text, edit)

    def hold(self, path: str, until: asyncio.Future[Any]) -> None:
        """Keep an open file's diagnostics back, but not for long, and not past an edit."""

        async def release() -> None:
            await asyncio.wait([until], timeout=_LONGEST_HOLD_SECONDS)
            if self._held.get(path) is hold:
                self.edited(path)
                self.publish_edited()

        self._held[path] = hold = asyncio.create_task(release())
        self._edited.pop(path, None)

    async def interpose(self, job: Callable[[], Any]) -> Any:
        """Run a job on a thread once the holds have ended. Closed files wait until it is done."""
        self.unpaused.clear()
        try:
            await asyncio.gather(*self._held.values())
            return await asyncio.to_thread(job)
        finally:
            self.unpaused.set()
            self._work.set()

    def closed(self, path: str) -> None:
        self._held.pop(path, None)
        self._last.pop(path, None)
        if shown := self._shown.get(path):
            self._shown[path] = _Shown(shown.uri, shown.digest)
        self.stale([path])

    def stale(self, paths: Iterable[str]) -> None:
        self._stale |= dict.fromkeys(paths)
        self._work.set()

    def stale_project(self, project: LiveProject) -> None:
        unsaved = self._workspace.unsaved
        self.stale([*self._shown, *project.buffers, *unsaved.buffers, *project.tables.paths])
        self._stale_sources([own for own in project.saved.values() if own.identity.kind])

    def stale_all(self) -> None:
        for project in self._workspace.all_projects():
            self.stale_project(project)

    def stale_dependents(self, identities: Iterable[Identity], orphans: bool = True) -> None:
        """Mark the files that such catalogues and army rules bear on, as those come, change or go.

        `orphans` are the lists with no catalogue, which are told of those that they might mean.
        """
        kinds_and_codes = {identity[:2] for identity in identities}
        catalogues = {code for kind, code in kinds_and_codes if kind == "catalogue"}
        for project in self._workspace.all_projects():
            codes, sources = catalogues, []
            if _RULES[:2] in kinds_and_codes:
                codes = codes | project.codes("list")
                sources += project.catalogues()  # A rule may be the limit that a hint misses.
            elif catalogues and orphans:
                codes = codes | (project.codes("list") - project.codes("catalogue"))
            for code in codes:
                sources += project.members("list", code)
            for code in catalogues:
                sources += project.members("catalogue", code)
            if catalogues:
                sources += project.members("rules", "")
            self._stale_sources(sources)

    def _stale_sources(self, sources: list[Source]) -> None:
        """Each catalogue goes just before its lists, so that it is read once."""
        sources.sort(key=lambda source: (source.identity.code, source.identity.kind))
        for source in sources:
            self._stale.pop(source.path, None)
        self.stale(source.path for source in sources)

    # Sending

    def publish_edited(self) -> None:
        while self._edited:
            path, _ = self._edited.popitem()
            if file := self._workspace.open.get(path):
                with logged(f"Can't check {path!r}"):
                    self._publish(path, self._encoded(self._workspace, path))
                    self._follow_up(file)
                self._stale.pop(path, None)
            else:
                self.stale([path])

    def _follow_up(self, file: OpenFile) -> None:
        was, now = file.published_as, file.buffer.identity
        file.published_as = now
        if was is None or was[:2] != now[:2] or file.buffer.stamp is None:
            saved = file.project.saved.get(file.buffer.path)
            self.stale_dependents([was or (saved or file.buffer).identity, now])
        elif now.kind != "list":
            self.stale_dependents([now], orphans=False)
        file.buffer.document.prepare_for_edits()

    async def run(self) -> None:
        workspace, last, unpaused = self._workspace, None, self.unpaused
        await asyncio.sleep(_HEAD_START_SECONDS)
        while await self._work.wait() and await workspace.all_found.wait():
            # One turn of the loop notices a message, and the next ones hand it to its reader.
            for _ in range(3):
                await asyncio.sleep(0)
            opened = filter(self._stale.__contains__, [*workspace.open, *workspace.open_tables])
            path = next(opened, None) or next(iter(self._stale if unpaused.is_set() else ()), None)
            if path is None:
                self._work.clear()
                continue
            del self._stale[path]
            with logged(f"Can't check {path!r}"):
                await self._check(path)
            found = workspace.find(path)
            family = found and (found[0], found[1].identity.code)
            if last is not None and last != family:
                last[0].release_if_large(last[1])
            last = family
            if not self._stale and self._editor.is_our_extension:
                # A sheet or a total may have changed, though no diagnostic has.
                self._editor.connection.notify("muster/checked", {})

    async def _check(self, path: str) -> None:
        """Publish a file that wasn't typed in. What could hold up a keystroke runs on a thread."""
        workspace = self._workspace
        version, found = workspace.version_of(path), workspace.find(path)
        source = found[1] if found else None
        project = workspace.project_of_table(path)
        if project and not project.tables.has_read(path):
            return  # It is marked again once it has been read.
        if found and found[1].identity.kind == "list":
            await _read_in_advance(source)
            await _read_in_advance(workspace.linker(found[0]).link(found[1]).catalogue)
        if project or (source and path not in workspace.open and source.identity.kind != "list"):
            result = await asyncio.to_thread(self._encoded, workspace.frozen(), path)
        else:
            result = self._encoded(workspace, path)
        if workspace.version_of(path) == version and path not in self._held:
            was = self._shown.get(path, _Shown(""))
            self._publish(path, result)
            # While army rules have an error, their lists can't be checked.
            if source and source.identity == _RULES and was.digest != hash(result[0]):
                self.stale_dependents([_RULES])

    def _encoded(self, workspace: Workspace, path: str) -> tuple[bytes, object]:
        """Return a file's diagnostics as JSON, and the points of a list's units."""
        found = workspace.diagnose(path)
        if found is None:
            return b"[]", None
        verdict, last = found[1].verdict, self._last.get(path) or LastDiagnostics(self._editor)
        return encode(self._capped(last, *found)), verdict and verdict.costing.units

    def _capped(self, last: LastDiagnostics, file: File, report: Report) -> Sequence[object]:
        found = report.diagnostics
        if len(found) <= MOST_DIAGNOSTICS:
            return last.encoded(file, found)
        # Hints must not crowd out errors.
        found = sorted(found, key=lambda diagnostic: SEVERITIES[diagnostic.severity])
        most, more = MOST_DIAGNOSTICS, len(found) - MOST_DIAGNOSTICS
        message = f"Only the first {most:,} problems are shown; there are {more:,} more."
        range_, severity = self._editor.diagnostic(file, found[most])["range"], SEVERITIES["hint"]
        rest = {"range": range_, "severity": severity, "source": "muster", "message": message}
        return [*last.encoded(file, found[:most]), rest]

    def _publish(self, path: str, result: tuple[bytes, object]) -> None:
        """Send the diagnostics if they are news, as they are for each new version."""
        (diagnostics, points), version = result, self._workspace.version_of(path)
        uri = self._workspace.uri_of(path)
        old = self._shown.pop(path, _Shown(uri))
        new = _Shown(old.uri if version is None else uri, hash(diagnostics), version, points)
        notify = partial(self._editor.connection.notify, "textDocument/publishDiagnostics")
        if new.uri != old.uri:
            notify({"uri": old.uri, "diagnostics": []})
        if new.digest != _NONE or version is not None:
            self._shown[path] = new
        if new[:3] != old[:3]:
            versioned = {} if version is None else {"version": version}
            notify({"uri": new.uri, **versioned, "diagnostics": Raw(diagnostics)})
        is_repriced = version is not None and version == old.version and points != old.points
        if is_repriced and self._editor.capability("workspace.inlayHint.refreshSupport"):
            self._editor.connection.ask("workspace/inlayHint/refresh")


async def _read_in_advance(source: Source | None) -> None:
    if source and source.size > _QUICK_TO_READ and not isinstance(source, Buffer):
        await asyncio.to_thread(lambda: source.document)
