"""Sharing work among forked processes, which inherit all that was found so far.

This does without `multiprocessing`, which is slow to import.
"""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO, TypeVar

from muster.errors import CannotCheck

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """The results, in any order. Only on Linux is forking both safe and cheap."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    processes = min(cores, len(jobs), _MOST_PROCESSES)
    if processes <= 1:
        return list(map(work, jobs))
    import pickle
    from signal import SIGKILL

    def answer(share: Sequence[Job]) -> bytes:
        try:
            return pickle.dumps(list(map(work, share)))
        except CannotCheck as error:
            return pickle.dumps(error)

    workers: dict[int, BinaryIO] = {}
    try:
        for number in range(1, processes):
            worker, pipe = _fork(answer, jobs[number::processes])
            workers[worker] = pipe
        results = list(map(work, jobs[::processes]))
        for pipe in workers.values():
            if isinstance(found := pickle.load(pipe), CannotCheck):
                raise found
            results += found
        return results
    except (EOFError, pickle.UnpicklingError):
        raise CannotCheck("A worker process ended before it had checked its files.") from None
    finally:
        # Not waited for, as their memory is slow to give back. They go when this process does.
        for worker, pipe in workers.items():
            with suppress(ProcessLookupError):
                os.kill(worker, SIGKILL)
            pipe.close()


def _fork(answer: Callable[[Job], bytes], job: Job) -> tuple[int, BinaryIO]:
    """A new process, and the pipe that its answer comes through."""
    receiver, sender = os.pipe()
    if worker := os.fork():
        os.close(sender)
        return worker, open(receiver, "rb")
    try:
        os.close(receiver)
        with open(sender, "wb") as pipe:
            pipe.write(answer(job))
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
    finally:
        os._exit(0)
