"""Telling catalogues, lists and rules files from each other and from other JSON."""

import re
from collections.abc import Collection, Container
from typing import Literal

from muster.model.army import ArmyList
from muster.model.army_rules import RulesFile
from muster.model.catalogue import Catalogue, Unit
from muster.model.fields import CODE, VERSION, Spelling
from muster.model.schema import ARMY_LIST, CATALOGUE, RECORDS, RULES_FILE, RecordOf
from muster.syntax.tree import Array, Node, Object, descend

Kind = Literal["catalogue", "list", "rules"]
Model = Catalogue | ArmyList | RulesFile

SPECS: dict[Kind, RecordOf] = {"catalogue": CATALOGUE, "list": ARMY_LIST, "rules": RULES_FILE}
IDENTITY_KEYS: dict[Kind, dict[str, Spelling]] = {
    "catalogue": {"code": CODE, "version": VERSION},
    "list": {"catalogue": CODE, "catalogue_version": VERSION},
    "rules": {},
}

_OUR_KEYS = {"$schema", *CATALOGUE.keys, *ARMY_LIST.keys, *RULES_FILE.keys}
_OPENING = 1000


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
    return "rules" if "army_rules" in keys else None


def kind_of_object(keys: Collection[str], in_array: bool) -> Kind | None:
    """Other people's files are often arrays of records, so in one, foreign keys rule ours out.

    A few are borne beside a key that hardly anybody else would use.
    """
    foreign = len(set(keys) - _OUR_KEYS) if in_array else 0
    is_telling = "detachment_types" in keys or "catalogue_version" in keys
    return None if foreign and not (is_telling and 3 * foreign < len(keys)) else kind_by_keys(keys)


def likely_kind(text: str) -> Kind | None:
    """Guess the kind from the words in a text, which spares most other JSON a parse."""
    kind = kind_by_keys(text[:_OPENING]) or kind_by_keys(text)
    # A catalogue may be cut off before its other keys, and any key may be spelled with escapes.
    if kind is None and ('"units"' in text or re.search(r"\\u00[567]", text)):
        return "catalogue"
    return kind


def kind_of_tree(text: str, root: Node | None, keys_may_hide: bool) -> Kind | None:
    """Tell the kind from the parsed keys. A slip such as an unclosed comment may hide some."""
    top = root
    while isinstance(top, Array) and top.items:
        top = top.items[0]
    members = top.members if isinstance(top, Object) else []
    in_array = re.match(r"\s*\[\s*[\[\]{]", text) is not None
    kind = kind_of_object({member.name for member in members}, in_array)
    if kind is not None or not keys_may_hide:
        return kind
    if not in_array and _is_like_a_unit(descend(top, ("units", 0))):
        return "catalogue"
    seen = {
        member.name for member in members if member.value is not None and member.key.slip is None
    }
    is_foreign_item = top is not root and not (members or isinstance(top, Array))
    if is_foreign_item or not seen <= _OUR_KEYS:
        return None  # Other JSON, which may well hold a catalogue somewhere inside.
    return kind_by_keys({key for key in _OUR_KEYS if f'"{key}"' in text})


def _is_like_a_unit(node: Node | None) -> bool:
    keys = {member.name for member in node.members} if isinstance(node, Object) else set()
    return {"code", "name"} < keys <= RECORDS[Unit].keys.keys()
