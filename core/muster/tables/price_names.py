"""What the project's catalogues call things, by which a price list's lines are told apart."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from muster.model.catalogue import Catalogue, Option
from muster.model.steps import plain_name
from muster.rules.lookup import distinct_groups
from muster.tables.cells import fold_name
from muster.wording import closest

_MOST_WORDS = 12
_AFTER_TITLE = re.compile(r"(?i)(?:[ (,–-]{1,4}cont(?:inued|'?d)?\.?\)?)?(?:(?<!\.) \d+)?$")
_SUBHEADINGS = (
    *("characters", "heroes", "leaders", "units", "troops", "infantry", "cavalry", "monsters"),
    *("vehicles", "enhancements", "upgrades", "options", "wargear", "equipment", "weapons"),
    *("items", "points", "values", "costs", "prices"),
)


class Names:
    def __init__(self, catalogues: Sequence[Catalogue]) -> None:
        self._catalogues = catalogues
        self._titles: dict[str, str] = {}
        self._phrases: dict[str, str] = {}
        self._owners: dict[str, set[str]] = defaultdict(set)
        self.spellings: dict[str, str] = {}
        """The names of all units and options, by their keys."""
        subheadings = set(_SUBHEADINGS)
        for catalogue in catalogues:
            for title in catalogue.code, catalogue.name:
                self._titles[key(title)] = self._phrases[_phrase(title)] = catalogue.code
            groups = distinct_groups(catalogue.units)
            names = {option.name for group in groups for option in group.options}
            for name in names.union(*((unit.name, plain_name(unit)) for unit in catalogue.units)):
                self.spellings[key(name)] = name
                self._owners[key(name)].add(catalogue.code)
            subheadings.update(group.name for group in groups)
            subheadings.update(kind.name for kind in catalogue.detachment_types)
            subheadings.update(*(unit.categories for unit in catalogue.units))
        self._subheadings = {key(text).replace("_", "").removesuffix("s") for text in subheadings}
        self.options_in = cache(self._options_in)

    def has(self, label: str) -> bool:
        return key(label) in self.spellings

    def knows(self, label: str) -> bool:
        return self.has(label) or bool(self.title(label))

    def starts(self, label: str) -> bool:
        """Tell whether a line starts with the name of a unit or option."""
        return any(map(self.has, accumulate(re.findall(r"[^\s(\[:*]+", label)[:_MOST_WORDS])))

    def title(self, label: str) -> str:
        """Return the code of the catalogue whose title the line is, or nothing."""
        bare = _AFTER_TITLE.sub("", label)
        return self._titles.get(key(label)) or self._titles.get(key(bare), "")

    def mentioned(self, label: str) -> str:
        """Return the code of a catalogue whose name the line contains or misspells, or nothing."""
        if within := max(filter(_phrase(label).__contains__, self._phrases), key=len, default=""):
            return self._phrases[within]
        return self._titles.get(closest(key(label), self._titles) or "", "")

    def is_subheading(self, label: str) -> bool:
        """Tell whether a line is, or ends in, a word for a kind of thing, such as a category."""
        endings = label, label.rpartition(" ")[2]
        return any(key(text).removesuffix("s") in self._subheadings for text in endings)

    def is_own(self, code: str, section: str) -> bool:
        """Tell whether the rows of a section are all for this catalogue."""
        return bool(code) and (code == section or len(self._catalogues) == 1)

    def point_to(self, code: str, labels: Sequence[str]) -> bool:
        """Tell whether a catalogue has most of these names, and one that no other has."""
        owners = [self._owners.get(key(label), set()) for label in labels]
        return {code} in owners and 2 * sum(code in codes for codes in owners) > len(owners)

    def _options_in(self, code: str) -> dict[str, dict[str, set[Option]]]:
        """Return the options of a catalogue, or of all, by their own keys and their units'."""
        options: dict[str, dict[str, set[Option]]] = defaultdict(dict)
        for catalogue in self._catalogues:
            for unit in catalogue.units if code in ("", catalogue.code) else ():
                holder = key(plain_name(unit))
                for option in (option for group in unit.option_groups for option in group.options):
                    options[key(option.name)].setdefault(holder, set()).add(option)
        return options


def key(label: str) -> str:
    """Fold a name so that a hyphen at a line's end, or a dot among the leaders, doesn't count."""
    return fold_name(label).replace("-", "").rstrip(".")


def _phrase(text: str) -> str:
    return " ".join(["", *map(fold_name, re.findall(r"\w+", text)), ""])
