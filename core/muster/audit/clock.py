"""The time limit, and each question's share of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic


class Undecided(Exception):
    """There is neither a list nor a proof."""


class Clock:
    def __init__(self, seconds: float, show: Callable[[str], None] = lambda task: None) -> None:
        """`show` is told what is going on, very often."""
        self._deadline = monotonic() + seconds
        self._show = show
        self.task = ""

    @property
    def remaining(self) -> float:
        return max(0.0, self._deadline - monotonic())

    def tick(self) -> None:
        self._show(self.task)

    def check(self) -> None:
        self.tick()
        if not self.remaining:
            raise Undecided

    @contextmanager
    def share(self, fraction: float, at_least: float = 0.0) -> Iterator[None]:
        """Allow only part of the time left, so that a hard question can't starve the rest."""
        deadline, remaining = self._deadline, self.remaining
        self._deadline -= max(0.0, remaining - max(remaining * fraction, at_least))
        try:
            yield
        finally:
            self._deadline = deadline
