"""Sharing work among forked processes, which inherit all that was found so far."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from muster.project.errors import CannotCheck

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> Iterator[Result]:
    """The results, in any order. Only on Linux is forking both safe and cheap."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    processes = min(cores, len(jobs), _MOST_PROCESSES)
    if processes == 1:
        yield from map(work, jobs)
        return
    from multiprocessing import get_context

    def share(number: int, sender: "Connection") -> None:
        # If the parent is interrupted or gone, end at once and without a traceback.
        for receiver in receivers:
            receiver.close()
        for interruption in signal.SIGINT, signal.SIGPIPE:
            signal.signal(interruption, signal.SIG_DFL)
        sender.send(list(map(work, jobs[number::processes])))

    context = get_context("fork")
    receivers: list[Connection] = []
    sys.stdout.flush()
    for number in range(1, processes):
        receiver, sender = context.Pipe(duplex=False)
        receivers.append(receiver)
        context.Process(target=share, args=(number, sender)).start()
        sender.close()
    yield from map(work, jobs[::processes])
    for receiver in receivers:
        try:
            yield from receiver.recv()
        except EOFError:
            raise CannotCheck("A worker process ended before it had checked its files.") from None
