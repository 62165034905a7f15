"""Running the solver, within the time limit and without going deaf to Ctrl-C."""

from concurrent.futures import ThreadPoolExecutor, wait

from ortools.sat.python import cp_model

from muster.audit.clock import Clock, Undecided

_PULSE = 0.1
# Python handles a signal only in its main thread, and never during a call into the solver.
_BACKGROUND = ThreadPoolExecutor(1)


def solve(model: cp_model.CpModel, clock: Clock, best: bool) -> cp_model.CpSolver | None:
    """The solver holding a solution, or None if it proves that there is none."""
    clock.check()
    solver = cp_model.CpSolver()
    settings = solver.parameters
    settings.max_time_in_seconds = clock.remaining
    settings.stop_after_first_solution = not best
    settings.catch_sigint_signal = False
    # One worker gives the same answers on every run. The programs are small and many, so the
    # costlier kinds of preparation don't pay.
    settings.num_workers = 1
    settings.linearization_level = 2
    settings.cp_model_probing_level = 0
    settings.symmetry_level = 0
    settings.max_presolve_iterations = 1
    running = _BACKGROUND.submit(solver.solve, model)
    try:
        while wait([running], _PULSE).not_done:
            clock.tick()
    finally:
        while not running.done():
            solver.stop_search()
            wait([running], _PULSE)
    status = running.result()
    if status == cp_model.INFEASIBLE:
        return None
    if status == cp_model.OPTIMAL or (status == cp_model.FEASIBLE and not best):
        return solver
    raise Undecided
