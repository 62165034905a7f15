"""`muster audit`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from math import isfinite

from muster.analysis.audit import audit_file, ban_on
from muster.api import to_json
from muster.audit.clock import Clock
from muster.audit.findings import at_limit, some_of
from muster.audit.result import AuditResult
from muster.cli import terminal
from muster.cli.formats import as_json, diagnostic_json
from muster.cli.options import add_format, add_strict
from muster.cli.progress import progress_line
from muster.cli.results import FileResult, exit_status, result_of
from muster.cli.targets import catalogue_file, find_targets
from muster.errors import CannotCheck
from muster.model.limits import HIGHEST_LIMIT
from muster.project.project import Project
from muster.project.source import Source
from muster.reading.document import LARGEST
from muster.wording.words import listing, plural, quote

DEFAULT_SECONDS = 300.0

_MORE_TIME = "A higher --time-limit may settle it."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("catalogue", metavar="CATALOGUE", help="a catalogue file")
    add_format(parser, "json")
    add_strict(parser)
    parser.add_argument("--limit", type=int, metavar="POINTS", help="audit at this points limit")
    parser.add_argument("--example", metavar="UNIT", help="print a legal list that holds this unit")
    parser.add_argument(
        "--time-limit", type=float, metavar="SECONDS", help="call the rest undecided after this"
    )


def run(options: Namespace) -> int:
    seconds = DEFAULT_SECONDS if options.time_limit is None else options.time_limit
    if not (isfinite(seconds) and seconds > 0):
        raise CannotCheck("--time-limit must be a number of seconds above 0.")
    if options.limit is not None and not 1 <= options.limit <= HIGHEST_LIMIT:
        raise CannotCheck(f"--limit must be from 1 to {HIGHEST_LIMIT}.")
    project, source = _catalogue_file(options.catalogue)
    code = options.example
    if code is not None and source.loads and (ban := ban_on(code, source.reading.lookup)):
        print(f"{quote(code)} is banned. {ban}", file=sys.stderr)
        return 1
    with progress_line() as show:
        report, audited = audit_file(project, source, options.limit, Clock(seconds, show), code)
    result = result_of(source, report)
    if code is not None and audited is not None:
        return _show_example(code, result, audited)
    return _report(result, audited, options)


def _catalogue_file(argument: str) -> tuple[Project, Source]:
    if os.path.isdir(argument):
        raise CannotCheck(f"{argument} is a folder; name one catalogue file.")
    targets = find_targets([argument])
    (path,) = targets.named
    project = next(one for one, sources in targets.sources.items() if path in sources)
    return project, catalogue_file(targets.sources[project][path], argument)


def _show_example(code: str, result: FileResult, audited: AuditResult) -> int:
    army = audited.unit_lists.get(code)
    if army is not None:
        text = to_json(army, indent=2) + "\n"
        sys.stdout.write(text if len(text) <= LARGEST else to_json(army))
        return 0
    question = f"legal army{at_limit(audited.limit)} can hold {quote(code)}"
    if code not in audited.unfieldable_units:
        raise CannotCheck(f"It is undecided whether a {question}. {_MORE_TIME}")
    sys.stderr.write(terminal.render_messages([result]) or f"No {question}.\n")
    return 1


def _report(result: FileResult, audited: AuditResult | None, options: Namespace) -> int:
    """With no result, the catalogue doesn't load."""
    # With --example, standard output holds a list or nothing.
    stream = sys.stdout if options.example is None else sys.stderr
    if options.format == "json":
        stream.write(as_json(_as_data(result, audited, options.limit)))
    else:
        lines = ["The engine refuses this catalogue, so it wasn't audited."]
        lines = lines if audited is None else [*_summary(audited)]
        stream.write(terminal.render_messages([result]) + "\n".join(lines) + "\n")
    status = exit_status([result], options.strict)
    if not status and audited is not None and not audited.complete:
        stream.flush()
        raise CannotCheck(f"Part of the audit is undecided. {_MORE_TIME}")
    return status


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
    if audited.smallest_limit is None:
        yield "Undecided: the smallest points limit."
    else:
        yield f"The smallest points limit with a legal army is {audited.smallest_limit}."
    if audited.playable:
        banned = len(audited.catalogue.units) - len(audited.units)
        units = f"{len(audited.unit_lists)} of {plural(len(audited.units), 'unit')}"
        types = f"{len(audited.type_lists)} of {plural(len(audited.types), 'detachment type')}"
        aside = f", not counting {plural(banned, 'banned unit')}" if banned else ""
        yield f"Found a legal army for {listing([units, types])}{aside}."
    for noun, codes in ("unit", audited.undecided_units), ("type", audited.undecided_types):
        if codes:
            yield f"Undecided: {plural(len(codes), noun)} ({some_of(codes)})."
