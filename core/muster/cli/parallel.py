"""Sharing work among forked processes, which inherit all that was found so far."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import BinaryIO, TypeVar

from muster.errors import CannotCheck

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_PROCESSES = 8


def in_parallel(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """Return the results, in any order. Only on Linux is forking both safe and cheap."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    processes = max(min(cores, len(jobs), _MOST_PROCESSES), 1)
    own, *shares = (list(jobs[number::processes]) for number in range(processes))
    workers: dict[int, BinaryIO] = {}
    try:
        for share in shares:
            try:
                worker, pipe = _fork(work, share)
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


def _fork(work: Callable[[Job], Result], jobs: Sequence[Job]) -> tuple[int, BinaryIO]:
    """Start a process on the jobs. Return its id, and the pipe that its answer comes through."""
    receiver, sender = os.pipe()
    with open(sender, "wb") as pipe:
        answers = open(receiver, "rb")  # noqa: SIM115
        if worker := os.fork():
            return worker, answers
        try:
            answers.close()
            pipe.write(_answer(work, jobs))
            pipe.flush()
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
        finally:
            os._exit(0)


def _answer(work: Callable[[Job], Result], jobs: Sequence[Job]) -> bytes:
    try:
        return pickle.dumps(list(map(work, jobs)))
    except CannotCheck as error:
        return pickle.dumps(CannotCheck(*error.args))
