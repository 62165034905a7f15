"""`muster audit`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections import defaultdict
from collections.abc import Iterator
from math import isfinite

from msgspec.structs import replace

from muster.api import to_json
from muster.audit.findings import at_limit, some_of
from muster.audit.result import AuditResult
from muster.audit.running import Audit, audit_files, ban_on
from muster.cli import terminal
from muster.cli.formats import as_json, diagnostic_json
from muster.cli.options import add_format, add_paths, add_strict, points_limit
from muster.cli.output import require_text_name, write_output
from muster.cli.results import FileResult, exit_status, result_of
from muster.cli.targets import Targets, cant_read, catalogue_file, find_targets
from muster.cli.terminal import progress_line
from muster.errors import CannotCheck
from muster.project.paths import shown
from muster.project.project import Project
from muster.project.source import Source
from muster.reading.document import LARGEST
from muster.wording import plural, printable, quote

DEFAULT_SECONDS = 300.0

_REFUSED = "The engine refuses this catalogue, so it wasn't audited."
_WITHOUT_ARMY_RULES = "The audit leaves out the army rules, which may forbid what it finds legal."
_MORE_TIME = "A higher --time-limit may settle it."


def add_arguments(parser: ArgumentParser) -> None:
    add_paths(parser)
    add_format(parser, "json")
    add_strict(parser)
    parser.add_argument(
        "--limit",
        type=points_limit,
        action="append",
        default=[],
        metavar="POINTS",
        help="audit at this points limit; may be repeated",
    )
    parser.add_argument("--example", metavar="UNIT", help="print a legal list that holds this unit")
    parser.add_argument("--output", metavar="FILE", help="write the example or report to this file")
    parser.add_argument(
        "--time-limit",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for each catalogue and limit, call the rest undecided after this",
    )


def run(options: Namespace) -> int:
    if not (isfinite(options.time_limit) and options.time_limit > 0):
        raise CannotCheck("--time-limit must be a number of seconds above 0.")
    require_text_name(options.output, "Use a name that ends in .txt or .json.")
    targets = find_targets(options.paths)
    files, failures = _catalogues(targets)
    if not files:
        where = ", ".join(options.paths) or "this folder"
        raise CannotCheck(*failures or [f"Found no catalogue in {where}."])
    limits, code = list(dict.fromkeys(options.limit)) or [None], options.example
    if code is not None:
        if len(files) * len(limits) > 1:
            raise CannotCheck("--example takes one catalogue, and at most one --limit.")
        source = files[0][1]
        if source.loads and (ban := ban_on(code, source.reading.lookup)):
            print(f"{quote(code)} is banned. {ban}", file=sys.stderr)
            return 1
    with progress_line() as show:
        audits = list(audit_files(files, limits, options.time_limit, show, code))
    if any(project.army_rules for project, _ in files):
        print(_WITHOUT_ARMY_RULES, file=sys.stderr)
    results = [result_of(audit.source, audit.report) for audit in audits]
    if code is not None:
        return _write_example(code, results[0], audits[0].result, options.output)
    # What a folder happens to hold must not change the shape of the output.
    several = len(audits) > 1 or bool(targets.folders)
    render = _as_json if options.format == "json" else _as_text
    write_output(render(audits, results, several), options.output, options.format == "json")
    status = exit_status(results, options.strict)
    if not status and not all(audit.result is None or audit.result.complete for audit in audits):
        failures.append(f"Part of the audit is undecided. {_MORE_TIME}")
    if failures:
        sys.stdout.flush()
        raise CannotCheck(*failures)
    return status


def _catalogues(targets: Targets) -> tuple[list[tuple[Project, Source]], list[str]]:
    """The catalogues, and a line for each file or folder that might have held another."""
    files, unreadable = [], dict(targets.unreadable)
    for project, sources in targets.sources.items():
        for path, source in sources.items():
            if path in targets.named:
                catalogue_file(source, shown(path))
            if source.identity.kind == "catalogue" and not source.unreadable:
                files.append((project, source))
            elif source.unreadable:
                unreadable[path] = source.unreadable
    files.sort(key=lambda file: file[1].path)
    return files, cant_read(unreadable)


def _write_example(
    code: str, result: FileResult, audited: AuditResult | None, output: str | None
) -> int:
    """Standard output gets a list or nothing."""
    messages = terminal.render_messages([result])
    if audited is None:
        sys.stderr.write(f"{messages}{_REFUSED}\n")
        return 1
    if army := audited.unit_lists.get(code):
        text = to_json(army, indent=2) + "\n"
        write_output(text if len(text) <= LARGEST else to_json(army), output, True, "list")
        return 0
    question = f"legal army{at_limit(audited.limit)} can hold {quote(code)}"
    if code not in audited.unfieldable_units:
        raise CannotCheck(f"It is undecided whether a {question}. {_MORE_TIME}")
    sys.stderr.write(messages or f"No {question}.\n")
    return 1


def _as_json(audits: list[Audit], results: list[FileResult], several: bool) -> str:
    pairs = zip(audits, results, strict=True)
    objects = [_as_data(result, audit.result, audit.limit) for audit, result in pairs]
    return "".join(f"{json.dumps(data)}\n" for data in objects) if several else as_json(objects[0])


def _as_text(audits: list[Audit], results: list[FileResult], several: bool) -> str:
    # Some faults don't depend on the limit, and some lines are the same at each.
    messages: dict[object, FileResult] = {}
    lines: dict[str, dict[str, None]] = defaultdict(dict)
    for audit, result in zip(audits, results, strict=True):
        for message in result.messages:
            key = result.path, message.span.line, message.span.column, message.message
            messages[key] = replace(result, messages=[message])
        if audit.result is None:
            lines[result.path][_REFUSED] = None
        else:
            lines[result.path] |= dict.fromkeys((_brief if several else _summary)(audit.result))
    text = terminal.render_messages(list(messages.values()))
    for path, said in lines.items():
        text += "\n  ".join([printable(path), *said]) if several else "\n".join(said)
        text += "\n"
    return text


def _as_data(
    result: FileResult, audited: AuditResult | None, limit: int | None
) -> dict[str, object]:
    undecided = None
    if audited is not None and not audited.complete:
        undecided = {
            "playable": audited.playable is None,
            "smallest_limit": audited.smallest_limit_undecided,
            "units": audited.undecided_units,
            "detachment_types": audited.undecided_types,
        }
    return {
        "path": result.path,
        "limit": limit,
        "playable": audited and audited.playable,
        "smallest_limit": audited and audited.smallest_limit,
        "unfieldable_units": audited.unfieldable_units if audited else [],
        "too_dear_units": audited.too_dear_units if audited else [],
        "unusable_detachment_types": audited.unusable_types if audited else [],
        "undecided": undecided,
        "diagnostics": list(map(diagnostic_json, result.messages)),
    }


def _summary(audited: AuditResult) -> Iterator[str]:
    game, at = quote(audited.catalogue.code), at_limit(audited.limit)
    if audited.playable is None:
        yield f"Undecided: whether {game} can be played{at}, and all that follows from it."
        return
    if audited.never_playable:
        yield f"{game} can't be played at any points limit."
        return
    yield f"{game} can be played{at}." if audited.playable else f"{game} can't be played{at}."
    yield _smallest_limit(audited)
    if audited.playable:
        yield f"Found a legal army for {_fieldable(audited)}."
    yield from _left_out(audited)


def _brief(audited: AuditResult) -> Iterator[str]:
    yield _smallest_limit(audited)
    if not audited.never_playable:
        answer = "undecided" if audited.playable is None else "can't be played"
        if audited.playable:
            answer = f"playable, with {_fieldable(audited)}"
        limit = plural(audited.limit, "point") if audited.limit else "some limit"
        left_out = _left_out(audited) if audited.playable else ()
        yield " ".join([f"At {limit}: {answer}.", *left_out])


def _smallest_limit(audited: AuditResult) -> str:
    if audited.never_playable:
        return "It can't be played at any points limit."
    if audited.smallest_limit is None:
        return "Undecided: the smallest points limit."
    return f"The smallest points limit with a legal army is {audited.smallest_limit}."


def _fieldable(audited: AuditResult) -> str:
    banned = len(audited.catalogue.units) - len(audited.units)
    units = f"{len(audited.unit_lists)} of {plural(len(audited.units), 'unit')}"
    types = f"{len(audited.type_lists)} of {plural(len(audited.types), 'detachment type')}"
    aside = f", not counting {plural(banned, 'banned unit')}" if banned else ""
    return f"{units} and {types}{aside}"


def _left_out(audited: AuditResult) -> Iterator[str]:
    for label, noun, codes in (
        ("Too dear for this limit", "unit", audited.too_dear_units),
        ("Undecided", "unit", audited.undecided_units),
        ("Undecided", "type", audited.undecided_types),
    ):
        if codes:
            yield f"{label}: {plural(len(codes), noun)} ({some_of(codes)})."
