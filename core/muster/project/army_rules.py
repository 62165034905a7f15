"""Which army rules judge a list, and which catalogues they are checked against."""

from collections.abc import Iterator

from muster.model.army_rules import RulesFile
from muster.project.linking import Linker, without_archived
from muster.project.paths import shown
from muster.project.project import Project
from muster.project.source import Source
from muster.rules.army_rules.faults import BrokenRules, RulesCheck
from muster.rules.army_rules.judging import ArmyRules
from muster.rules.diagnostics import Finding, Note
from muster.rules.lists.own_constraints import Constraint
from muster.wording import quote


def constraints_for(linker: Linker, army: Source) -> list[Constraint]:
    """Return all that judges a list beyond its catalogue, whichever project it is in."""
    linker = linker.home_of(army)
    # The game's army rules come first, then those of the list's project, such as an event's.
    found: dict[object, Constraint] = {
        path: _constraint(home, path, home.project.source_at(path))
        for home in linker.homes(linker.link(army).catalogue or army, army)
        for path in home.project.army_rules
    }
    for own in linker.own(army):
        if not isinstance(own, Source):
            found[id(own)] = own
        elif own.path not in found:
            found[own.path] = _constraint(linker, own.path, linker.source_at(own.path) or own)
    return list(found.values())


def _constraint(linker: Linker, path: str, rules: Source | None) -> Constraint:
    name = quote(shown(path))
    if rules is None or rules.identity.kind != "rules":
        why = "can't be read" if rules is None or rules.unreadable else 'has no "army_rules"'
        return BrokenRules(f"{name} {why}, so this list can't be checked.")
    findings, constraint = check_rules(linker, rules)
    if rules.loads and not findings:
        return constraint
    fault = rules.first_error or rules.reading.locator.fault(findings[0])
    line = rules.text.position(fault.start)[0] + 1
    return BrokenRules(
        f"Line {line} of {name} has an error, so this list can't be checked: {fault.message}",
        Note("The error.", fault.start, fault.end, rules),
    )


def check_rules(linker: Linker, rules: Source) -> tuple[list[Finding], ArmyRules]:
    """Return a rules file's faults beyond those of its text, and its rules as a constraint."""
    names = [source.names for source in _other_catalogues(linker, rules)]
    state = linker.project.catalogues_state, set(linker.published_copies), names
    last_state, check = rules.rules_check or (None, None)
    if check is None or state != last_state:
        names = [source.names for source in catalogues_of_rules(linker, rules)]
        if check is None or check.catalogues != names:  # Most edits change no code.
            check = RulesCheck(names)
        rules.rules_check = state, check
    assert isinstance(rules.reading.model, RulesFile)
    return check(rules.reading.model)


def catalogues_of_rules(linker: Linker, rules: Source) -> list[Source]:
    """Return the catalogues that a rules file may name. An old copy keeps no code alive."""
    own, _ = without_archived([(linker, source) for source in linker.own_catalogues()])
    return [source for _, source in own] + _other_catalogues(linker, rules)


def _other_catalogues(linker: Linker, rules: Source) -> list[Source]:
    if linker.chosen is not None:
        return linker.catalogues()
    is_games = rules.path in linker.project.army_rules and linker.project.has_catalogues
    return [] if is_games else list(linker.spare())


def rules_files(project: Project) -> Iterator[tuple[Source, RulesFile]]:
    """Yield the project's rules files, whether or not muster.toml names them."""
    named = filter(None, map(project.source_at, project.army_rules))
    for source in dict.fromkeys([*named, *project.members("rules", "")]):
        if source.identity.kind == "rules" and isinstance(source.reading.model, RulesFile):
            yield source, source.reading.model


def rules_naming(linker: Linker, catalogue: str, unit: str) -> list[str]:
    """Return the army rules that name a catalogue's unit, each as `"Name" (rules.json:3)`."""
    found = []
    for source, file in rules_files(linker.project):
        for index in dict.fromkeys(int(path[1]) for path in file.uses("units", unit, [catalogue])):
            start = source.reading.locator.place(("army_rules", index))[0]
            place = f"{shown(source.path)}:{source.text.position(start)[0] + 1}"
            name = file.army_rules[index].name
            found.append(f"{quote(name)} ({place})" if name else place)
    return found
