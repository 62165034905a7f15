"""What people see in a terminal: diagnostics with the token underlined, and a line of progress."""

import os
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from shutil import get_terminal_size
from time import monotonic
from typing import TextIO

from muster.cli.results import FileResult, Message, Span, count
from muster.wording import listing, plural, printable

_VIRTUAL_TERMINAL_PROCESSING = 0x4


def takes_escapes(stream: TextIO) -> bool:
    """Whether the stream is a terminal that colours text and moves the cursor when told to."""
    return stream.isatty() and os.environ.get("TERM") != "dumb" and _enable_escapes(stream)


def _enable_escapes(stream: TextIO) -> bool:
    """The classic Windows console prints them as they are until it is asked not to."""
    if sys.platform != "win32":
        return True
    import ctypes
    import msvcrt

    kernel, mode = ctypes.windll.kernel32, ctypes.c_uint32()
    console = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
    return bool(
        kernel.GetConsoleMode(console, ctypes.byref(mode))
        and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
    )


_PAUSE = 0.1
_CLEAR = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Gives a function to call with the task. The line is wiped at the end."""
    if not takes_escapes(sys.stderr):
        yield lambda task: None
        return
    start = due = monotonic()

    def show(task: str) -> None:
        nonlocal due
        if (now := monotonic()) >= due:
            due = now + _PAUSE
            line = f"{task}, {now - start:.0f} s"[: get_terminal_size().columns - 1]
            print(_CLEAR + line, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        print(_CLEAR, end="", file=sys.stderr, flush=True)


_WINDOW = 88
_MOST_REPEATS = 3
"""How many more places are named for a message that has been shown once."""
_NOUNS = {None: "other file", "rules": "rules file"}
_LONG_REPORT = 10
_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "1;36", "margin": "1;34", "bold": "1"}


def _coloured(style: str, text: str) -> str:
    return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m"


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(character) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )


def _window(before: str, token: str, after: str) -> tuple[str, str, str]:
    before, token, after = (
        printable(part.replace("\t", "    ")) for part in (before, token, after)
    )
    room = max(_WINDOW - len(token), 20)
    left = max(room // 2, room - len(after))
    if len(before) > left:
        before = "…" + before[1 - left :]
    if len(after) > room - len(before):
        after = after[: room - len(before) - 1] + "…"
    return before, token, after


def _place(path: str, span: Span) -> str:
    return printable(f"{path}:{span.line}:{span.column}")


def _render_repeated(repeats: list[tuple[str, Message]], paint: Callable[[str, str], str]) -> str:
    """The first in full, and where the others are."""
    (path, entry), others = repeats[0], repeats[1:]
    span = entry.span
    before, token, after = _window(*entry.excerpt)
    pad = " " * len(str(span.line))
    bar = paint("margin", f"{pad} |")
    lines = [
        f"{paint(entry.severity, f'{entry.severity}[{entry.rule}]')}: "
        + paint("bold", printable(entry.message)),
        f"{pad}{paint('margin', '-->')} {_place(path, span)}",
        bar,
        f"{paint('margin', f'{span.line} |')} {before}{token}{after}".rstrip(),
        f"{bar} {' ' * _cells(before)}{paint(entry.severity, '^' * max(_cells(token), 1))}",
    ]
    notes = [f"{_place(note.path, note.span)}: {printable(note.message)}" for note in entry.related]
    notes += (f"The same at {_place(file, repeat.span)}" for file, repeat in others[:_MOST_REPEATS])
    if hidden := others[_MOST_REPEATS:]:
        files = plural(len({file for file, _ in hidden}), "file")
        notes.append(f"And {len(hidden):,} more in {files}; --format concise lists them all.")
    lines += (f"{pad} {paint('margin', '=')} {note}" for note in notes)
    return "\n".join(lines) + "\n\n"


def render_messages(results: list[FileResult]) -> str:
    repeats: dict[tuple[str, str, str], list[tuple[str, Message]]] = {}
    for result in results:
        for entry in result.messages:
            repeats.setdefault((entry.rule, entry.severity, entry.message), []).append(
                (result.path, entry)
            )
    is_wanted = takes_escapes(sys.stdout) or os.environ.get("FORCE_COLOR")
    paint = _coloured if is_wanted and not os.environ.get("NO_COLOR") else lambda _, text: text
    return "".join(_render_repeated(found, paint) for found in repeats.values())


def render_concise(results: list[FileResult]) -> str:
    return "".join(
        f"{_place(result.path, entry.span)}: {entry.severity}[{entry.rule}]: "
        f"{printable(entry.message)}\n"
        for result in results
        for entry in result.messages
    )


def _render_tally(results: list[FileResult]) -> str:
    tally = Counter((entry.severity, entry.rule) for result in results for entry in result.messages)
    if tally.total() <= _LONG_REPORT:
        return ""
    width = len(f"{max(tally.values()):,}")
    lines = (f"{times:>{width},} {kind}[{rule}]\n" for (kind, rule), times in tally.most_common())
    return "".join(lines) + "\n"


def render_summary(results: list[FileResult]) -> str:
    kinds = [_NOUNS.get(result.kind, str(result.kind)) for result in results]
    checked = listing(plural(kinds.count(kind), kind) for kind in sorted(set(kinds)))
    found = [
        plural(number, severity)
        for severity in ("error", "warning", "hint")
        if (number := count(results, severity))
    ]
    lines = [f"Checked {checked}: {listing(found) if found else 'no problems'}."]
    if fixable := sum(entry.fixable for result in results for entry in result.messages):
        lines.append(f"{plural(fixable, 'problem')} can be mended with --fix.")
    if without := sum(result.lacks_baseline for result in results):
        lines.append(
            f"There was no baseline for {plural(without, 'catalogue')} (no git, not committed yet, "
            "or the earlier file doesn't load), so no version was compared."
        )
    return "\n".join(lines) + "\n"


def render(results: list[FileResult]) -> str:
    return render_messages(results) + _render_tally(results) + render_summary(results)
