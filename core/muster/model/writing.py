"""Models as plain JSON data."""

from typing import Any

from muster.model.catalogue import Unit
from muster.model.schema import RECORDS
from muster.model.values import Record


def to_dict(record: Record) -> dict[str, Any]:
    """The record with its defaults left out, so that it is never larger than the file it was."""
    spec = RECORDS[type(record)]
    data: dict[str, Any] = {}
    for name, key in spec.keys.items():
        value = getattr(record, name, spec.tag)
        if not key.required and value == key.default:
            continue
        if isinstance(value, tuple):
            value = [to_dict(item) if isinstance(item, Record) else item for item in value]
        data[name] = dict(value) if isinstance(value, dict) else value
    if isinstance(record, Unit) and record.max_models == record.min_models:
        del data["max_models"]
    return data
