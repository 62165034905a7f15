"""An army list: what one player fields."""

from typing import Annotated

from muster.model.catalogue import Models, ShownName
from muster.model.fields import Code, Id, Name, Record, Version, about, between, default, holding


class Selection(Record, frozen=True):
    """One unit in a detachment, with its size and options."""

    unit: Annotated[Code, about("The code of a unit in the catalogue.")]
    models: Annotated[
        Models, about("How many models the unit has. Left out, it is 1, not the unit's minimum.")
    ] = default(1)
    options: Annotated[
        dict[Code, Annotated[int, between(1, 1_000)]],
        holding(0, 100),
        about("The options taken: each option's code, and how often it is taken.", null=True),
    ] = default({})


class Detachment(Record, frozen=True):
    """A part of an army, built to one of the catalogue's detachment types."""

    type: Annotated[Code, about("The code of a detachment type in the catalogue.")]
    name: Annotated[Name | None, about("The player's own name for the detachment.")] = default(None)
    units: Annotated[
        tuple[Selection, ...], holding(0, 200), about("The units in the detachment.", null=True)
    ] = default(())


class ArmyList(Record, frozen=True):
    """An army, built from one version of one catalogue."""

    id: Annotated[Id, about("How the application identifies the list.")]
    name: ShownName
    catalogue: Annotated[Code, about("The code of the catalogue that the list is built from.")]
    catalogue_version: Annotated[
        Version, about("The version of the catalogue that the list was built with.")
    ]
    points_limit: Annotated[
        int,
        between(1, 1_000_000),
        about("The most that the army may cost. Points shares are shares of this."),
    ]
    detachments: Annotated[
        tuple[Detachment, ...], holding(0, 20), about("The army's detachments.", null=True)
    ] = default(())
