"""The bytes of a saved file as text, and why the engine would refuse those bytes."""

import json

from muster.rules.fault import Fault
from muster.rules.text import ENCODING

_ADVICE = "save it again as UTF-8 without BOM"
BYTE_ORDER_MARK = Fault(
    ENCODING,
    f"The engine refuses this file's invisible byte-order mark (BOM); {_ADVICE}.",
    0,
    0,
)


def decode(data: bytes) -> tuple[str, Fault | None]:
    """The text as an editor would show it, which is without a byte-order mark."""
    encoding = json.detect_encoding(data)
    if not encoding.startswith("utf-8"):
        message = f"This file is saved as {encoding[:6].upper()}, which the engine refuses; "
        return data.decode(encoding, "replace"), Fault(ENCODING, f"{message}{_ADVICE}.", 0, 0)
    try:
        return data.decode(encoding), BYTE_ORDER_MARK if encoding == "utf-8-sig" else None
    except UnicodeDecodeError as error:
        start = len(error.object[: error.start].decode())
        message = (
            f"The byte 0x{error.object[error.start]:02X} here is not UTF-8, so the file is "
            f"probably in Latin-1 or Windows-1252, which the engine refuses; {_ADVICE}."
        )
        return data.decode(encoding, "replace"), Fault(ENCODING, message, start, start + 1)
