"""Telling catalogues and lists from each other and from other JSON."""

import re
from collections.abc import Container
from typing import Literal

from muster.model.schema import ARMY_LIST, CATALOGUE, RecordOf

Kind = Literal["catalogue", "list"]

SPECS: dict[Kind, RecordOf] = {"catalogue": CATALOGUE, "list": ARMY_LIST}

_ESCAPED_LETTER = re.compile(r"\\u00[567]")


def kind_by_name(path: str) -> Kind | None:
    return next((kind for kind in SPECS if path.lower().endswith(f".{kind}.json")), None)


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


def may_be_ours(text: str) -> bool:
    """A quick look that spares other JSON a parse: do the telling keys occur anywhere?"""
    return kind_by_keys(text) is not None or _ESCAPED_LETTER.search(text) is not None
