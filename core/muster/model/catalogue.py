"""A catalogue: the data of one game."""

from typing import Annotated, Literal, NamedTuple

from msgspec.structs import force_setattr

from muster.model.fields import Code, Name, Record, Version, about, between, default, holding

Points = Annotated[int, between(0, 100_000)]
Models = Annotated[int, between(1, 1_000)]
Percent = Annotated[int, between(0, 100)]
ShownName = Annotated[Name, about("The name that players see.")]


class Option(Record, frozen=True):
    """Something a unit can take, such as a weapon or an upgrade."""

    code: Annotated[Code, about("How lists refer to the option. Unique within its unit.")]
    name: ShownName
    points: Annotated[Points, about("What the option costs each time it is taken.")] = default(0)
    max: Annotated[int, between(1, 1_000), about("How often one unit may take it.")] = default(1)
    per_model: Annotated[
        bool, about("Whether the price is paid once for each model in the unit.", null=True)
    ] = default(False)


class Group(Record, frozen=True):
    """A choice among options. An option taken twice counts twice."""

    code: Annotated[Code, about("Identifies the group within its unit.")]
    name: ShownName
    options: Annotated[tuple[Option, ...], holding(1, 100), about("The options to choose from.")]
    min: Annotated[int, between(0, 1_000), about("The fewest options to take.")] = default(0)
    max: Annotated[int, between(1, 1_000), about('The most options to take. Not below "min".')] = (
        default(1)
    )


class Unit(Record, frozen=True):
    """Something that a list can field."""

    code: Annotated[Code, about("How lists and constraints refer to the unit. Unique.")]
    name: ShownName
    categories: Annotated[
        tuple[Code, ...],
        holding(0, 20),
        about(
            "The unit's categories, each once. In a detachment it fills the slot of the first "
            "one that has a slot there.",
            null=True,
        ),
    ] = default(())
    points: Annotated[Points, about("What the unit costs with its fewest models.")] = default(0)
    points_per_model: Annotated[Points, about('What each model beyond "min_models" costs.')] = (
        default(0)
    )
    min_models: Annotated[Models, about("The fewest models in the unit.")] = default(1)
    max_models: Annotated[
        Models,
        about(
            'The most models in the unit. Not below "min_models".',
            null=True,
            in_words='the same as "min_models"',
        ),
    ] = default(0)
    option_groups: Annotated[
        tuple[Group, ...], holding(0, 50), about("The choices that the unit offers.", null=True)
    ] = default(())

    def __post_init__(self) -> None:
        if not self.max_models:
            force_setattr(self, "max_models", self.min_models)


class Slot(Record, frozen=True):
    """Room in a detachment for the units of one category."""

    category: Annotated[Code, about("The category that fills the slot. Once in a type.")]
    min: Annotated[int, between(0, 200), about("The fewest units in the slot.")] = default(0)
    max: Annotated[
        Annotated[int, between(1, 200)] | None,
        about('The most units in the slot. Not below "min".', in_words="no limit"),
    ] = default(None)


class DetachmentType(Record, frozen=True):
    """A kind of detachment, and the slots that it has."""

    code: Annotated[Code, about("How lists refer to the detachment type. Unique.")]
    name: ShownName
    slots: Annotated[
        tuple[Slot, ...],
        holding(1, 50),
        about("The slots. A unit with no slot for any of its categories is not allowed here."),
    ]
    max: Annotated[
        Annotated[int, between(1, 20)] | None,
        about("The most detachments of this type in an army.", in_words="no limit"),
    ] = default(None)


class Selector(NamedTuple):
    """The units that a constraint is about: one unit, or all that have a category."""

    kind: Literal["unit", "category"]
    code: str

    @classmethod
    def unit(cls, code: str) -> "Selector":
        return cls("unit", code)

    @classmethod
    def category(cls, code: str) -> "Selector":
        return cls("category", code)

    @classmethod
    def all_of(cls, unit: Unit) -> list["Selector"]:
        """Return every selector that takes the unit."""
        return [cls.unit(unit.code), *map(cls.category, unit.categories)]

    def selects(self, unit: Unit) -> bool:
        return self.code == unit.code if self.kind == "unit" else self.code in unit.categories


class _Selecting(Record, frozen=True, tag_field="type"):
    unit: Annotated[
        Code | None, about('The unit that the rule is about. Give this or "category".')
    ] = default(None)
    category: Annotated[
        Code | None,
        about('The rule is about every unit with this category anywhere. Give this or "unit".'),
    ] = default(None)

    @property
    def selector(self) -> Selector:
        if self.unit is not None:
            return Selector("unit", self.unit)
        return Selector("category", self.category or "")


class Count(_Selecting, frozen=True, tag="count"):
    """A constraint on how many of some units a list takes."""

    scope: Annotated[
        Literal["army", "detachment"],
        about("Whether to count over the whole army, or in each detachment by itself."),
    ] = default("army")
    min: Annotated[int, between(0, 4_000), about("The fewest such units.")] = default(0)
    max: Annotated[
        Annotated[int, between(0, 4_000)] | None,
        about('The most such units; 0 bans them. Not below "min".', in_words="no limit"),
    ] = default(None)


class PointsShare(_Selecting, frozen=True, tag="points-share"):
    """A constraint on how much of the points limit some units may cost."""

    min_percent: Annotated[Percent, about("The least share of the list's points limit.")] = default(
        0
    )
    max_percent: Annotated[
        Percent, about('The greatest share of the list\'s points limit. Not below "min_percent".')
    ] = default(100)

    def allowance(self, limit: int) -> tuple[int, int]:
        """The fewest and the most points that the share permits at a points limit."""
        return -(-limit * self.min_percent // 100), limit * self.max_percent // 100


CatalogueConstraint = Count | PointsShare


class Catalogue(Record, frozen=True):
    """The units, detachments and rules of one game."""

    code: Annotated[Code, about("How lists refer to the catalogue.")]
    name: ShownName
    version: Annotated[
        Version, about("Names this content. Lists record it, so change it with every change.")
    ]
    units: Annotated[tuple[Unit, ...], holding(1, 2_000), about("The units on offer.")]
    detachment_types: Annotated[
        tuple[DetachmentType, ...], holding(1, 50), about("The detachments that an army can take.")
    ]
    min_detachments: Annotated[int, between(0, 20), about("The fewest detachments in an army.")] = (
        default(1)
    )
    max_detachments: Annotated[
        int, between(1, 20), about('The most detachments in an army. Not below "min_detachments".')
    ] = default(1)
    constraints: Annotated[
        tuple[CatalogueConstraint, ...],
        holding(0, 200),
        about("Counts and points shares that every list must keep.", null=True),
    ] = default(())
