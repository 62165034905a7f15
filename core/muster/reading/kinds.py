"""Telling catalogues and lists from each other and from other JSON."""

import re
from collections.abc import Container
from typing import Literal

from muster.model.schema import ARMY_LIST, CATALOGUE, RecordOf
from muster.syntax.tree import Array, Node, Object

Kind = Literal["catalogue", "list"]

SPECS: dict[Kind, RecordOf] = {"catalogue": CATALOGUE, "list": ARMY_LIST}

_OPENING = 1000
_ESCAPED_LETTER = re.compile(r"\\u00[567]")


def kind_by_name(path: str) -> Kind | None:
    name = path.lower()
    if name.endswith(".catalogue.json"):
        return "catalogue"
    return "list" if name.endswith(".list.json") else None


def kind_by_keys(keys: Container[str]) -> Kind | None:
    if "detachment_types" in keys:
        return "catalogue"
    if "catalogue_version" in keys:
        return "list"
    if "units" in keys and "code" in keys and "version" in keys:
        return "catalogue"
    if "catalogue" in keys and ("points_limit" in keys or "detachments" in keys):
        return "list"
    return None


def likely_kind(text: str) -> Kind | None:
    """By the words anywhere in a text: a quick guess that spares most other JSON a parse."""
    return kind_by_keys(text[:_OPENING]) or kind_by_keys(text)


def kind_despite_damage(text: str, root: Node | None) -> Kind | None:
    """For a slip that hid the top-level keys, such as an unclosed comment or a stray brace."""
    members = root.members if isinstance(root, Object) else ()
    seen = {one.name for one in members if one.value is not None and one.key.slip is None}
    if isinstance(root, Array) or not seen <= {"$schema", *CATALOGUE.keys, *ARMY_LIST.keys}:
        return None  # Other JSON, which may well hold a catalogue somewhere inside.
    return kind_by_keys(set(re.findall(r'"(\w+)"\s*:', text)))


def has_escaped_letters(text: str) -> bool:
    """Whether the telling keys might be in a text without showing in it."""
    return _ESCAPED_LETTER.search(text) is not None
