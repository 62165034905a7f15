"""Diagnostics for people: an excerpt of the source with the token underlined."""

import os
import sys
import unicodedata

from muster.cli.results import FileResult, Message, count
from muster.wording.words import listing, plural, printable

_WINDOW = 88
_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "1;36", "margin": "1;34", "bold": "1"}


class Painter:
    def __init__(self) -> None:
        wanted = sys.stdout.isatty() and os.environ.get("TERM") != "dumb"
        self._on = not os.environ.get("NO_COLOR") and (
            wanted or bool(os.environ.get("FORCE_COLOR"))
        )

    def __call__(self, style: str, text: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if self._on else text


def _cells(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0
        if unicodedata.category(one) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(one) in "WF")
        for one in text
    )


def _window(before: str, token: str, after: str) -> tuple[str, str, str]:
    before, token, after = (printable(one.replace("\t", "    ")) for one in (before, token, after))
    room = max(_WINDOW - len(token), 20)
    left = max(room // 2, room - len(after))
    if len(before) > left:
        before = "…" + before[1 - left :]
    if len(after) > room - len(before):
        after = after[: room - len(before) - 1] + "…"
    return before, token, after


def render_message(path: str, entry: Message, paint: Painter) -> str:
    span = entry.span
    before, token, after = _window(*entry.excerpt)
    pad = " " * len(str(span.line))
    bar = paint("margin", f"{pad} |")
    lines = [
        f"{paint(entry.severity, f'{entry.severity}[{entry.rule}]')}: "
        + paint("bold", printable(entry.message)),
        f"{pad}{paint('margin', '-->')} {printable(path)}:{span.line}:{span.column}",
        bar,
        f"{paint('margin', f'{span.line} |')} {before}{token}{after}".rstrip(),
        f"{bar} {' ' * _cells(before)}{paint(entry.severity, '^' * max(_cells(token), 1))}",
    ]
    for one in entry.related:
        place = f"{one.path}:{one.span.line}:{one.span.column}"
        lines.append(f"{pad} {paint('margin', '=')} {printable(f'{place}: {one.message}')}")
    return "\n".join(lines) + "\n\n"


def render_messages(results: list[FileResult]) -> str:
    paint = Painter()
    return "".join(
        render_message(one.path, entry, paint) for one in results for entry in one.messages
    )


def render_summary(results: list[FileResult]) -> str:
    kinds = [result.kind or "other file" for result in results]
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
    return render_messages(results) + render_summary(results)
