"""Sharing work among forked processes, which inherit all that was found so far."""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import BinaryIO, TypeVar

from muster.errors import CannotCheck

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Return the results, in any order. Only on Linux is forking both safe and cheap."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    processes = min(cores, len(jobs), _MOST_PROCESSES)
    if processes <= 1:
        return list(map(work, jobs))
    import pickle  # Slow to import, and only a large project needs it.

    def answer(share: Sequence[Job]) -> bytes:
        try:
            return pickle.dumps(list(map(work, share)))
        except CannotCheck as error:
            return pickle.dumps(CannotCheck(*error.args))

    own, *shares = (list(jobs[number::processes]) for number in range(processes))
    workers: dict[int, BinaryIO] = {}
    try:
        for share in shares:
            try:
                worker, pipe = _fork(partial(answer, share))
                workers[worker] = pipe
            except OSError:  # The system has no room for another process.
                own += share
        results = list(map(work, own))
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
                os.kill(worker, signal.SIGKILL)
            pipe.close()


def _fork(answer: Callable[[], bytes]) -> tuple[int, BinaryIO]:
    """Start a process. Return its id, and the pipe that its answer comes through."""
    receiver, sender = os.pipe()
    with open(sender, "wb") as pipe:
        answers = open(receiver, "rb")  # noqa: SIM115
        if worker := os.fork():
            return worker, answers
        try:
            answers.close()
            pipe.write(answer())
            pipe.flush()
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
        finally:
            os._exit(0)
