"""An audit's result as findings, one for each cause."""

from collections.abc import Iterator

from muster.audit.result import AuditResult, Conflict
from muster.model.catalogue import Count, PointsShare, Selector, Unit
from muster.model.schema import (
    HIGHEST_LIMIT,
    MOST_DETACHMENTS,
    MOST_OPTION_ENTRIES,
    MOST_SELECTIONS,
)
from muster.rules.diagnostics import Cause, Finding
from muster.rules.feature_rules import DETACHMENT_UNUSABLE, NO_LEGAL_ARMY, UNIT_UNFIELDABLE
from muster.rules.lookup import Lookup, filled_slot, group_capacity, slots_by_category
from muster.rules.phrases import constraint_sentence, span
from muster.syntax.tree import Path
from muster.wording import listing, plural, quote

_MOST_SPELLED = 6
_MOST_CAUSES = 50


def findings_of(result: AuditResult) -> list[Finding]:
    wording = _Wording(result)
    if result.conflict is not None:
        return [wording.no_legal_army(result.conflict)]
    findings = [wording.unusable(code, conflict) for code, conflict in result.unusable.items()]
    blamed = {cause.path for finding in findings for cause in finding.causes}
    for code, conflict in result.unfieldable.items():
        if code not in result.stranded and code not in result.too_dear:
            finding = wording.unfieldable(code, conflict)
            # A unit that can't be built has been reported if a type is unusable for want of it.
            if result.cheapest[code] is not None or finding.causes[0].path not in blamed:
                findings.append(finding)
    return findings


def at_limit(limit: int | None) -> str:
    return "" if limit is None else f" at a limit of {plural(limit, 'point')}"


def some_of(codes: list[str]) -> str:
    return listing(map(quote, codes), most=_MOST_SPELLED)


def _order(clause: Path) -> tuple[bool, int, Path]:
    """Numbers of detachments, then slots, then constraints."""
    return clause[0] == "constraints", len(clause), clause


class _Wording:
    def __init__(self, result: AuditResult) -> None:
        self._result = result
        self._catalogue = result.catalogue
        self._lookup = Lookup(result.catalogue)
        self._at = at_limit(result.limit)

    def no_legal_army(self, conflict: Conflict) -> Finding:
        reason, causes = self._reason(conflict)
        # A constraint is likelier than a slot to be the rule to change.
        path = self._token(max(conflict.clauses, key=_order))
        message = f"No army is legal{self._at or ' at any points limit'}. {reason}"
        return Finding(NO_LEGAL_ARMY, message, path=path, causes=causes)

    def unusable(self, code: str, conflict: Conflict) -> Finding:
        reason, causes = self._reason(conflict)
        message = f"No legal army{self._at} can hold a {quote(code)} detachment. {reason}"
        stranded = self._result.stranded
        if units := [unit for unit in self._result.units if stranded.get(unit) == code]:
            message += f" That leaves no place for {some_of(units)}."
        path = (*self._lookup.type_path(code), "code")
        return Finding(DETACHMENT_UNUSABLE, message, path=path, causes=causes)

    def unfieldable(self, code: str, conflict: Conflict) -> Finding:
        path = self._lookup.unit_path(code)
        unit, cheapest = self._catalogue.units[int(path[1])], self._result.cheapest[code]
        kinds = self._catalogue.detachment_types
        has_slot = any(filled_slot(unit.categories, slots_by_category(kind)) for kind in kinds)
        at = self._at if has_slot and cheapest is not None else ""
        message = f"No legal army{at} can hold {quote(code)}"
        causes: tuple[Cause, ...]
        if cheapest is None:
            causes = (self._why_unbuildable(unit),)
            message += f". {causes[0].message}"
        elif not has_slot:
            causes = (Cause("The slots are defined here.", ("detachment_types",)),)
            message += ", since it fits no slot."
        elif cheapest > (self._result.limit or HIGHEST_LIMIT):
            causes = (Cause("Its price starts here.", (*path, "points")),)
            message += f", since it costs at least {cheapest}."
        else:
            reason, causes = self._reason(conflict)
            if self._is_about_points(conflict):
                message += f", which costs at least {cheapest}"
            message += f". {reason}"
        return Finding(UNIT_UNFIELDABLE, message, path=(*path, "code"), causes=causes)

    def _reason(self, conflict: Conflict) -> tuple[str, tuple[Cause, ...]]:
        clauses = sorted(conflict.clauses, key=_order)
        causes = [Cause(self._sentence(clause), self._token(clause)) for clause in clauses]
        if not conflict.minimal:
            reason = f"That follows from {plural(len(causes), 'rule')}; time ran out to find fewer."
            return reason, tuple(causes[:_MOST_CAUSES])
        spelled = [
            f"{cause.message[0].lower()}{cause.message[1:-1]}" for cause in causes[-_MOST_SPELLED:]
        ]
        if len(causes) > len(spelled):
            spelled.append(f"and {len(causes) - len(spelled)} more")
        lead = "These rules clash" if len(causes) > 1 else "This rule can't be kept"
        reason = f"{lead}: {'; '.join(spelled)}."
        priced = self._is_about_points(conflict)
        facts = list({fact: None for clause in clauses for fact in self._facts(clause, priced)})
        reason += "".join(f" {fact.message}" for fact in facts[:_MOST_SPELLED])
        return reason, (*causes, *facts[:_MOST_CAUSES])

    def _facts(self, clause: Path, priced: bool) -> Iterator[Cause]:
        """Why the units that a minimum asks for are scarce, where the clauses don't show it."""
        match clause:
            case ("detachment_types", int(position), "slots", int(index)):
                kind = self._catalogue.detachment_types[position]
                slot, slots = kind.slots[index], slots_by_category(kind)
                least, selector = slot.min, Selector.category(slot.category)
                filled = {slot.category}
            case ("constraints", int(index)):
                rule = self._catalogue.constraints[index]
                least = rule.min if isinstance(rule, Count) else rule.min_percent
                selector = rule.selector
                kinds = self._catalogue.detachment_types
                slots = {slot.category: slot for kind in kinds for slot in kind.slots}
                filled = set(slots)
            case _:
                return
        if not least:
            return
        name, token = quote(selector.code), self._token(clause)
        units = list(filter(selector.selects, self._catalogue.units))
        placed = [unit for unit in units if filled_slot(unit.categories, slots) in filled]
        cheapest = (self._result.cheapest[unit.code] for unit in placed)
        prices = [price for price in cheapest if price is not None]
        if not units:
            yield Cause(f"No unit has the category {name}.", token)
        elif not placed:
            fate = "fills another slot first" if "slots" in clause else "fits no slot"
            owner = f"Every {name} unit" if selector.kind == "category" else name
            yield Cause(f"{owner} {fate}.", token)
        elif not prices:
            yield from map(self._why_unbuildable, placed)
        elif least > MOST_SELECTIONS and not self._is_share(clause):
            room = f"{MOST_DETACHMENTS} detachments of {MOST_SELECTIONS} selections"
            yield Cause(f"The engine reads at most {room}.", token)
        elif priced and min(prices) and not self._is_share(clause):
            owner = f"Each {name} unit" if selector.kind == "category" else name
            yield Cause(f"{owner} costs at least {min(prices)}.", token)

    def _why_unbuildable(self, unit: Unit) -> Cause:
        path, name = self._lookup.unit_path(unit.code), quote(unit.code)
        for index, group in enumerate(unit.option_groups):
            if group_capacity(group) < group.min:
                return Cause(
                    f"The group {quote(group.code)} of {name} needs more options than it offers.",
                    (*path, "option_groups", index, "min"),
                )
        return Cause(
            f"The options that {name} must take don't fit in {MOST_OPTION_ENTRIES} entries "
            f"and {HIGHEST_LIMIT} points, the most that the engine reads.",
            (*path, "option_groups"),
        )

    def _is_about_points(self, conflict: Conflict) -> bool:
        return self._result.limit is not None or any(map(self._is_share, conflict.clauses))

    def _is_share(self, clause: Path) -> bool:
        rules = self._catalogue.constraints
        return clause[0] == "constraints" and isinstance(rules[int(clause[1])], PointsShare)

    def _sentence(self, clause: Path) -> str:
        catalogue = self._catalogue
        match clause:
            case ("constraints", int(index)):
                return constraint_sentence(catalogue.constraints[index])
            case ("detachment_types", int(position), "slots", int(index)):
                kind = catalogue.detachment_types[position]
                slot = kind.slots[index]
                units = span(slot.min, slot.max, "unit")
                return f"The {quote(slot.category)} slot of {quote(kind.code)} takes {units}."
            case ("detachment_types", int(position), "max"):
                kind = catalogue.detachment_types[position]
                amount = span(0, kind.max, f"{quote(kind.code)} detachment")
            case ("min_detachments",):
                amount = span(catalogue.min_detachments, None, "detachment")
            case _:
                amount = span(0, catalogue.max_detachments, "detachment")
        return f"An army takes {amount}."

    def _token(self, clause: Path) -> Path:
        """The value in the file to mark for a clause."""
        if clause[0] == "constraints":
            return (*clause, self._catalogue.constraints[int(clause[1])].selector.kind)
        return (*clause, "category") if "slots" in clause else clause
