"""Sharing work among forked processes, which inherit all that was found so far.

Importing `multiprocessing` would cost a good part of the time that this saves.
"""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import BinaryIO, NoReturn, TypeVar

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

    workers: dict[int, BinaryIO] = {}

    def serve(share: Sequence[Job], pipe: int) -> NoReturn:
        try:
            with open(pipe, "wb") as results:
                pickle.dump(list(map(work, share)), results)
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(0)

    try:
        for number in range(1, processes):
            reader, writer = os.pipe()
            if (worker := os.fork()) == 0:
                os.close(reader)
                serve(jobs[number::processes], writer)
            os.close(writer)
            workers[worker] = open(reader, "rb")  # noqa: SIM115
        own = list(map(work, jobs[::processes]))
        return own + [result for pipe in workers.values() for result in pickle.load(pipe)]
    except (EOFError, pickle.UnpicklingError):
        raise CannotCheck("A worker process ended before it had checked its files.") from None
    finally:
        # Not waited for: this process is about to end too, and their memory is slow to give back.
        for worker, pipe in workers.items():
            os.kill(worker, signal.SIGKILL)
            pipe.close()
