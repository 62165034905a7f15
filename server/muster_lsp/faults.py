"""A fault of our own in one file or message must not stop the others."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def logged(message: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        logging.getLogger(__package__).exception(message)
