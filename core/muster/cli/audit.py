"""`muster audit`."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib.util import find_spec
from math import isfinite

from muster.analysis.check import Checker, Report, graded
from muster.api import to_json
from muster.audit.clock import Clock
from muster.audit.engine import HIGHEST_LIMIT
from muster.audit.findings import at_limit, findings_of, some_of
from muster.audit.verdict import Verdict
from muster.cli import terminal
from muster.cli.formats import as_json, diagnostic_json
from muster.cli.options import add_format, add_strict
from muster.cli.progress import progress_line
from muster.cli.results import FileResult, exit_status, result_of
from muster.cli.targets import catalogue_file, find_targets
from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue
from muster.project.linking import Linker
from muster.project.project import Project
from muster.project.source import Source
from muster.reading.document import LARGEST
from muster.rules.bans import Bans
from muster.rules.phrases import constraint_sentence
from muster.wording.words import closest, did_you_mean, listing, plural, quote

DEFAULT_SECONDS = 300.0

_NO_SOLVER = (
    "The audit needs the OR-Tools solver. Add it to Muster's environment with "
    '`pip install ortools`, or with `pip install ".[audit]"` in a clone of Muster.'
)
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
    catalogue = source.loaded_catalogue
    if catalogue is None or source.refused:
        return _report(result_of(source, Checker(Linker(project)).diagnose(source)), None, options)
    if options.example is not None and (ban := _ban_on(options.example, catalogue)):
        print(f"{quote(options.example)} is banned. {ban}", file=sys.stderr)
        return 1
    verdict = _decide(catalogue, options, seconds)
    problems = [source.reading.locator.fault(finding) for finding in findings_of(verdict)]
    result = result_of(source, Report(graded(project, source, problems)))
    if options.example is not None:
        return _show_example(options.example, result, verdict)
    return _report(result, verdict, options)


def _catalogue_file(argument: str) -> tuple[Project, Source]:
    if os.path.isdir(argument):
        raise CannotCheck(f"{argument} is a folder; name one catalogue file.")
    targets = find_targets([argument])
    (path,) = targets.named
    project = next(one for one, sources in targets.sources.items() if path in sources)
    return project, catalogue_file(targets.sources[project][path], argument)


def _ban_on(code: str, catalogue: Catalogue) -> str | None:
    units = {unit.code: unit for unit in catalogue.units}
    if code not in units:
        near = closest(code, units)
        raise CannotCheck(f"The catalogue has no unit {quote(code)}{did_you_mean(near)}")
    ban = Bans(catalogue.constraints).on(units[code])
    return None if ban is None else constraint_sentence(catalogue.constraints[ban])


def _decide(catalogue: Catalogue, options: Namespace, seconds: float) -> Verdict:
    if find_spec("ortools") is None:
        raise CannotCheck(_NO_SOLVER)
    from muster.audit.auditor import audit, find_example

    with progress_line() as show:
        clock = Clock(seconds, show)
        if options.example is None:
            return audit(catalogue, options.limit, clock)
        return find_example(catalogue, options.example, options.limit, clock)


def _show_example(code: str, result: FileResult, verdict: Verdict) -> int:
    army = verdict.unit_lists.get(code)
    if army is not None:
        text = to_json(army, indent=2) + "\n"
        sys.stdout.write(text if len(text) <= LARGEST else to_json(army))
        return 0
    question = f"legal army{at_limit(verdict.limit)} can hold {quote(code)}"
    if code not in verdict.unfieldable_units:
        raise CannotCheck(f"It is undecided whether a {question}. {_MORE_TIME}")
    sys.stderr.write(terminal.render_messages([result]) or f"No {question}.\n")
    return 1


def _report(result: FileResult, verdict: Verdict | None, options: Namespace) -> int:
    """With no verdict, the catalogue doesn't load."""
    # With --example, standard output holds a list or nothing.
    stream = sys.stdout if options.example is None else sys.stderr
    if options.format == "json":
        stream.write(as_json(_as_data(result, verdict, options.limit)))
    else:
        lines = ["The engine refuses this catalogue, so it wasn't audited."]
        lines = lines if verdict is None else [*_summary(verdict)]
        stream.write(terminal.render_messages([result]) + "\n".join(lines) + "\n")
    status = exit_status([result], options.strict)
    if not status and verdict is not None and not verdict.complete:
        stream.flush()
        raise CannotCheck(f"Part of the audit is undecided. {_MORE_TIME}")
    return status


def _as_data(result: FileResult, verdict: Verdict | None, limit: int | None) -> dict[str, object]:
    undecided = None
    if verdict is not None and not verdict.complete:
        undecided = {
            "playable": verdict.playable is None,
            "smallest_limit": verdict.smallest_limit_undecided,
            "units": verdict.undecided_units,
            "detachment_types": verdict.undecided_types,
        }
    return {
        "path": result.path,
        "limit": limit,
        "playable": verdict and verdict.playable,
        "smallest_limit": verdict and verdict.smallest_limit,
        "unfieldable_units": verdict.unfieldable_units if verdict else [],
        "unusable_detachment_types": verdict.unusable_types if verdict else [],
        "undecided": undecided,
        "diagnostics": list(map(diagnostic_json, result.messages)),
    }


def _summary(verdict: Verdict) -> Iterator[str]:
    game, at = quote(verdict.catalogue.code), at_limit(verdict.limit)
    if verdict.playable is None:
        yield f"Undecided: whether {game} can be played{at}, and all that follows from it."
        return
    if verdict.never_playable:
        yield f"{game} can't be played at any points limit."
        return
    yield f"{game} can be played{at}." if verdict.playable else f"{game} can't be played{at}."
    if verdict.smallest_limit is None:
        yield "Undecided: the smallest points limit."
    else:
        yield f"The smallest points limit with a legal army is {verdict.smallest_limit}."
    if verdict.playable:
        banned = len(verdict.catalogue.units) - len(verdict.units)
        units = f"{len(verdict.unit_lists)} of {plural(len(verdict.units), 'unit')}"
        types = f"{len(verdict.type_lists)} of {plural(len(verdict.types), 'detachment type')}"
        aside = f", not counting {plural(banned, 'banned unit')}" if banned else ""
        yield f"Found a legal army for {listing([units, types])}{aside}."
    for noun, codes in ("unit", verdict.undecided_units), ("type", verdict.undecided_types):
        if codes:
            yield f"Undecided: {plural(len(codes), noun)} ({some_of(codes)})."
