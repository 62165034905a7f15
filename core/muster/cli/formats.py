"""Diagnostics for programs: JSON, and the formats of CI services."""

import os
from collections import Counter
from collections.abc import Iterator

import msgspec

from muster import __version__
from muster.cli.results import FileResult, Message, Span
from muster.project.paths import nearest_with, relative
from muster.rules.registry import all_rules
from muster.wording import printable

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def as_json(data: object) -> str:
    try:
        return msgspec.json.format(msgspec.json.encode(data), indent=2).decode() + "\n"
    except UnicodeEncodeError:  # A file name that isn't text.
        import json

        return json.dumps(data, indent=2) + "\n"


def diagnostic_json(entry: Message) -> dict[str, object]:
    about = {"rule": entry.rule, "severity": entry.severity, "message": entry.message}
    return {**about, **msgspec.structs.asdict(entry.span)}


def render_json(results: list[FileResult]) -> str:
    files = [
        {
            "path": result.path,
            "kind": result.kind,
            "points": result.points,
            "diagnostics": list(map(diagnostic_json, result.messages)),
        }
        for result in results
    ]
    return as_json({"files": files})


def _entries(results: list[FileResult]) -> Iterator[tuple[str, Message]]:
    for result in results:
        if result.messages:
            path = _in_repository(result.path)
            yield from ((path, entry) for entry in result.messages)


def _in_repository(path: str) -> str:
    """CI services look for a file from the repository's root, wherever the job ran."""
    return relative(os.path.abspath(path), nearest_with(".git", os.getcwd()) or os.getcwd())


def _fingerprinted(results: list[FileResult]) -> Iterator[tuple[str, Message, str]]:
    """A fingerprint rests on the token and its records, so it survives edits elsewhere."""
    from hashlib import sha256

    seen: Counter[tuple[str, ...]] = Counter()
    for path, entry in _entries(results):
        identity = path, entry.rule, *entry.owners, entry.excerpt[1]
        seen[identity] += 1
        yield path, entry, sha256(ascii((*identity, seen[identity])).encode()).hexdigest()


def render_github(results: list[FileResult]) -> str:
    def escaped(text: str, characters: str = "%\r\n") -> str:
        return text.translate(
            {ord(character): f"%{ord(character):02X}" for character in characters}
        )

    lines = []
    for path, entry in _entries(results):
        span = entry.span
        about = {"title": f"muster ({entry.rule})", "file": path, "line": span.line}
        about["endLine"] = span.end_line
        if span.line == span.end_line:
            about |= {"col": span.column, "endColumn": span.end_column}
        properties = ",".join(
            name + "=" + printable(escaped(str(value), "%\r\n:,")) for name, value in about.items()
        )
        level = "notice" if entry.severity == "hint" else entry.severity
        # GitHub shows only the first few as annotations, and the log has nothing but the message.
        message = f"{path}:{span.line}:{span.column}: {entry.message}"
        lines.append(f"::{level} {properties}::{printable(escaped(message))}\n")
    return "".join(lines)


def render_gitlab(results: list[FileResult]) -> str:
    severities = {"error": "major", "warning": "minor", "hint": "info"}
    return as_json(
        [
            {
                "description": entry.message,
                "check_name": entry.rule,
                "fingerprint": fingerprint,
                "severity": severities[entry.severity],
                "location": {"path": path, "lines": {"begin": entry.span.line}},
            }
            for path, entry, fingerprint in _fingerprinted(results)
        ]
    )


def render_sarif(results: list[FileResult]) -> str:
    from urllib.parse import quote

    def location(path: str, span: Span) -> dict[str, object]:
        region = {
            "startLine": span.line,
            "startColumn": span.column,
            "endLine": span.end_line,
            "endColumn": span.end_column,
        }
        file = {"uri": quote(os.fsencode(path))}
        return {"physicalLocation": {"artifactLocation": file, "region": region}}

    def message(text: str) -> dict[str, str]:
        # Unescaped, `[a](b)` in a SARIF message is a link.
        return {"text": text.replace("[", "\\[").replace("]", "\\]")}

    levels = {"error": "error", "warning": "warning", "hint": "note"}
    rules = [
        {
            "id": rule.name,
            "shortDescription": {"text": rule.meaning.partition(". ")[0].removesuffix(".") + "."},
            "fullDescription": {"text": rule.meaning},
            "help": {"text": rule.remedy},
            "defaultConfiguration": {"level": levels[rule.family.severity]},
        }
        for rule in all_rules().values()
    ]
    found = [
        {
            "ruleId": entry.rule,
            "level": levels[entry.severity],
            "message": message(entry.message),
            "locations": [location(path, entry.span)],
            "relatedLocations": [
                {"id": number, "message": message(note.message)}
                | location(_in_repository(note.path), note.span)
                for number, note in enumerate(entry.related)
            ],
            "partialFingerprints": {"muster/v2": fingerprint},
        }
        for path, entry, fingerprint in _fingerprinted(results)
    ]
    tool = {"driver": {"name": "muster", "version": __version__, "rules": rules}}
    run = {"tool": tool, "columnKind": "unicodeCodePoints", "results": found}
    return as_json({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


RENDERERS = {
    "json": render_json,
    "github": render_github,
    "gitlab": render_gitlab,
    "sarif": render_sarif,
}
