"""Army rules: what a game asks of a list beyond its catalogue. The engine doesn't know them."""

from collections.abc import Collection, Iterator
from typing import Annotated, Literal

from muster.model.catalogue import Percent
from muster.model.fields import UNREAD_TEXT, Code, Name, Record, about, between, default, holding

Path = tuple[str | int, ...]
Codes = Annotated[tuple[Code, ...], holding(1, 2_000)]
Amount = Annotated[int, between(0, 1_000_000)]
Divisor = Annotated[int, between(1, 1_000_000)]


class Filter(Record, frozen=True):
    """The selections that match any code of a key, for every key that is given."""

    units: Annotated[Codes, about("Only these units.")] = default(())
    categories: Annotated[Codes, about("Only units with one of these categories.")] = default(())
    detachments: Annotated[Codes, about("Only in detachments of these types.")] = default(())
    groups: Annotated[Codes, about("Only with an option from one of these groups.")] = default(())
    options: Annotated[Codes, about("Only with one of these options.")] = default(())


class Tally(Filter, frozen=True):
    count: Annotated[
        Literal["units", "models", "points", "options", "option-points"],
        about(
            "What to count: the units, their models or their points; or, of the options named, "
            "the times that they are taken or what they cost."
        ),
    ] = default("units")

    @property
    def counts_options(self) -> bool:
        return self.count in ("options", "option-points")


class Per(Tally, frozen=True):
    """Another count in the same place, which multiplies a rule's bounds."""

    every: Annotated[Divisor, about("The bounds are for each full so many.")] = default(1)


class ArmyRule(Tally, frozen=True, rename={"if_": "if"}):
    """Counts something in a place, and compares it with bounds."""

    name: Annotated[Name | None, about("Starts the message that players see.")] = default(None)
    catalogues: Annotated[
        Codes, about("The catalogues that the rule is for.", in_words="all of them")
    ] = default(())
    scope: Annotated[
        Literal["army", "detachment", "unit"],
        about("Where to count: in the whole army, or in each detachment or unit by itself."),
    ] = default("army")
    each: Annotated[
        bool, about("Whether to count each unit, with its steps, or each option on its own.")
    ] = default(False)
    min: Annotated[Amount, about("The least that the count may be.")] = default(0)
    max: Annotated[
        Amount | None, about("The most that the count may be; 0 bans.", in_words="no limit")
    ] = default(None)
    min_percent: Annotated[Percent, about("The least share of the points limit.")] = default(0)
    max_percent: Annotated[
        Percent | None, about("The greatest share of the points limit.", in_words="no limit")
    ] = default(None)
    per_points: Annotated[
        Divisor | None, about("The bounds are for each full so many points of the limit.")
    ] = default(None)
    per: Annotated[
        Per | None, about('The bounds are for each full "every" of this other count.')
    ] = default(None)
    if_: Annotated[
        Filter | None, about("The rule holds only where some selection matches this.")
    ] = default(None)
    unless: Annotated[
        Filter | None, about("The rule holds only where no selection matches this.")
    ] = default(None)

    def catalogues_for(self, key: str = "") -> tuple[str, ...]:
        """The catalogues whose codes may stand under a key. None means any, as while half typed."""
        return () if key == "catalogues" or UNREAD_TEXT in self.catalogues else self.catalogues

    def is_for(self, catalogue: str) -> bool:
        return catalogue in self.catalogues or not self.catalogues_for()

    def mentions(self) -> Iterator[tuple[Path, str, str]]:
        """Yield the path of each code in the rule, the key that it stands under, and the code."""
        for index, code in enumerate(self.catalogues):
            yield ("catalogues", index), "catalogues", code
        parts = {(): self, ("per",): self.per, ("if",): self.if_, ("unless",): self.unless}
        for path, part in parts.items():
            for key in Filter.__struct_fields__ if part else ():
                for index, code in enumerate(getattr(part, key)):
                    yield (*path, key, index), key, code


class RulesFile(Record, frozen=True):
    """Rules that lists must keep, besides their catalogue's."""

    army_rules: Annotated[
        tuple[ArmyRule, ...], holding(0, 2_000), about("The rules. A list must keep all of them.")
    ]

    def uses(self, key: str, code: str, catalogues: Collection[str]) -> Iterator[Path]:
        """Yield the paths of a code in the rules for any of the catalogues, or in all if none."""
        for index, rule in enumerate(self.army_rules):
            if not catalogues or any(map(rule.is_for, catalogues)):
                for path, its_key, its_code in rule.mentions():
                    if its_code == code and its_key == key:
                        yield ("army_rules", index, *path)
