"""Read, cost and validate wargame catalogues and army lists, exactly as the engine does."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.4.0"

if TYPE_CHECKING:
    from muster.api import *  # noqa: F403
else:
    # Imported on first use, so that a command loads only what it needs.
    def __getattr__(name: str) -> object:
        api = import_module("muster.api")
        if name != "__all__" and name not in api.__all__:
            raise AttributeError(f"module 'muster' has no attribute {name!r}")
        return globals().setdefault(name, getattr(api, name))

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
