"""What a file is, learnt at a fraction of the cost of reading it."""

import os
from typing import NamedTuple

from muster.model.army import ArmyList
from muster.model.catalogue import Catalogue
from muster.reading.document import LARGEST_SKIMMED, Reading, document_of
from muster.reading.kinds import Kind, kind_by_name
from muster.reading.skimming import skim


class Identity(NamedTuple):
    """A catalogue's code and version, or those that a list asks for. Empty where unread."""

    kind: Kind | None
    code: str = ""
    version: str = ""


def read_file(path: str, most: int = LARGEST_SKIMMED + 1) -> bytes:
    """The file's bytes, or enough of them to tell that it is too large."""
    # Half the system calls of `open`, which shows on a thousand small lists.
    file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        size, data = min(os.fstat(file).st_size or most, most), b""
        while len(data) < size and (more := os.read(file, size - len(data))):
            data += more
        return data
    finally:
        os.close(file)


def loaded_catalogue(data: bytes) -> Catalogue | None:
    """The catalogue in these bytes, if the engine would load it."""
    document, fault = document_of(data, "catalogue")
    model = document.reading.model
    return model if isinstance(model, Catalogue) and document.reading.loads and not fault else None


def identity_of(reading: Reading) -> Identity:
    model = reading.model
    if isinstance(model, Catalogue):
        return Identity("catalogue", model.code, model.version)
    if isinstance(model, ArmyList):
        return Identity("list", model.catalogue, model.catalogue_version)
    return Identity(None)


def glance(data: bytes, path: str) -> Identity | None:
    """None when it takes a full reading to tell."""
    top = skim(data)
    if top is None:
        return None
    kind = kind_by_name(path) or top.kind
    if kind is None:
        return Identity(None)
    code, version = top.identity(kind)
    # The full reading also takes a misspelt key for the right one.
    return Identity(kind, code, version) if code and version else None


def identify(data: bytes, path: str) -> Identity:
    return glance(data, path) or identity_of(document_of(data, kind_by_name(path))[0].reading)
