"""Sharing audits among processes.

They are started afresh rather than forked, which works on every system. That costs little here,
since a task is small to send and somebody has to load the solver in any case.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, wait
from contextlib import chdir
from threading import Thread
from typing import NamedTuple

from muster.audit.clock import Clock
from muster.audit.result import AuditResult
from muster.errors import CannotCheck
from muster.model.catalogue import Catalogue

_MOST_PROCESSES = 16
_POLL_SECONDS = 0.1


class Task(NamedTuple):
    catalogue: Catalogue
    limit: int | None
    seconds: float
    example: str | None = None


def run_all(tasks: Sequence[Task], show: Callable[[str], None]) -> list[AuditResult]:
    """The results, in order. `show` is told what is going on, very often."""
    if len(tasks) <= 1:
        return [_run(task, show) for task in tasks]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    processes = min(cores or 1, len(tasks), _MOST_PROCESSES)
    # A new Python imports from its working folder, where a repository could have put code.
    with chdir(os.path.dirname(os.__file__)):
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start_worker)
        try:
            futures = [pool.submit(_run, task) for task in tasks]
            while waiting := wait(futures, _POLL_SECONDS).not_done:
                show(f"Done {len(tasks) - len(waiting)} of {len(tasks)} audits")
            return [future.result() for future in futures]
        except BrokenExecutor:
            raise CannotCheck("A worker process ended before it had finished its audit.") from None
        finally:
            for worker in multiprocessing.active_children():
                worker.kill()
            pool.shutdown(cancel_futures=True)


def _run(task: Task, show: Callable[[str], None] = lambda doing: None) -> AuditResult:
    from muster.audit.auditor import audit  # Loads the solver.

    return audit(task.catalogue, task.limit, Clock(task.seconds, show), task.example)


def _start_worker() -> None:
    """The parent answers Ctrl-C for all, and no worker outlives it."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=end_with_parent, daemon=True).start()
