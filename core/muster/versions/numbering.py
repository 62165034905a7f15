"""The order that versions usually have, though the engine gives them none."""

import re
from collections.abc import Container

from muster.model.values import VERSION


def next_version(version: str, taken: Container[str] = ()) -> str:
    """`2026.1` → `2026.2`, `1.09` → `1.10`, `3.0-beta` → `3.0-beta.2`."""
    while True:
        stem = version.rstrip("0123456789")
        digits = version[len(stem) :]
        if not digits:
            stem = stem if re.search(r"[_.+-]\Z", stem) or not stem else stem + "."
            digits = "1"
        number = str(int(digits) + 1).zfill(len(digits))[-VERSION.longest :]
        version = stem[: VERSION.longest - len(number)] + number
        if version not in taken:
            return version


def natural_order(version: str) -> list[str]:
    """A sort key that puts `1.10` after `1.9`."""
    parts = re.split("([0-9]+)", version)
    return [part.zfill(VERSION.longest) if part.isdigit() else part for part in parts]
