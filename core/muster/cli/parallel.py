"""Sharing work among forked processes, which inherit all that was found so far."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from muster.errors import CannotCheck

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The results, in any order. Only on Linux is forking both safe and cheap."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    processes = min(cores, len(jobs), _MOST_PROCESSES)
    if processes <= 1:
        return list(map(work, jobs))
    import multiprocessing

    def serve(share: Sequence[Job], pipe: "Connection") -> None:
        try:
            pipe.send(list(map(work, share)))
        except CannotCheck as error:
            pipe.send(error)

    context, workers = multiprocessing.get_context("fork"), []
    try:
        for number in range(1, processes):
            receiver, sender = context.Pipe(duplex=False)
            worker = context.Process(target=serve, args=(jobs[number::processes], sender))
            worker.start()
            sender.close()
            workers.append((worker, receiver))
        results = list(map(work, jobs[::processes]))
        for _, receiver in workers:
            if isinstance(answer := receiver.recv(), CannotCheck):
                raise answer
            results += answer
        return results
    except EOFError:
        raise CannotCheck("A worker process ended before it had checked its files.") from None
    finally:
        # Not waited for: this process is about to end too, and their memory is slow to give back.
        for worker, _ in workers:
            worker.kill()
