"""Taking units, groups and options out of a catalogue, with what can't stay without them."""

from collections import Counter
from collections.abc import Iterable

from muster.model.catalogue import Catalogue, Group, Unit
from muster.rules.fix import Remove, value_at
from muster.syntax.tree import Path
from muster.wording import plural, quote

_UNIT_DEPTH, GROUP_DEPTH = 2, 4


class Retirement:
    def __init__(self, catalogue: Catalogue, paths: Iterable[Path]) -> None:
        self._paths = set(paths)
        self.retired = [path for path in sorted(self._paths) if not self.removes(path[:-2])]
        """The outermost of the paths."""
        emptied: Counter[str] = Counter()
        lost = Counter(path[:GROUP_DEPTH] for path in self.retired if len(path) > GROUP_DEPTH)
        for path, count in lost.items():
            group = value_at(catalogue, path)
            if isinstance(group, Group) and count == len(group.options):
                self._paths.add(path)
                emptied[group.name] += 1
        self.taken_along = [
            f"the emptied group {quote(name)}" + f" of {count} units" * (count > 1)
            for name, count in emptied.items()
        ]
        """What goes too, in words."""
        gone = (value_at(catalogue, path) for path in self.retired)
        names = {unit.code: unit.name for unit in gone if isinstance(unit, Unit)}
        constrained: Counter[str] = Counter()
        for index, constraint in enumerate(catalogue.constraints):
            if constraint.unit in names:
                self._paths.add(("constraints", index))
                constrained[names[constraint.unit]] += 1
        for name, count in constrained.items():
            self.taken_along.append(f"{plural(count, 'constraint')} on {quote(name)}")

    def removes(self, path: Path) -> bool:
        """Whether the item at the path goes, by itself or with its unit or group."""
        return not self._paths.isdisjoint((path[:_UNIT_DEPTH], path[:GROUP_DEPTH], path))

    def edits(self) -> list[Remove]:
        return [Remove(path) for path in sorted(self._paths) if not self.removes(path[:-2])]
