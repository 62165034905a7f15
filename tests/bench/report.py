"""Timing, and Markdown tables of the results."""

import gc
import statistics
import time


def milliseconds(action, *arguments, **options):
    gc.disable()  # The client keeps every message, and collecting them is no server's time.
    try:
        started = time.perf_counter()
        action(*arguments, **options)
        return (time.perf_counter() - started) * 1000
    finally:
        gc.enable()


def in_turn(rounds, *actions):
    """The median time of each action, run one after the other so that all share any noise."""
    times = [[milliseconds(action) for action in actions] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def p95(times):
    return statistics.quantiles(times, n=20)[-1]


def ms(value):
    return f"{value:.1f}" if value < 100 else f"{value:,.0f}"


def ratio(peer, ours):
    return f"{peer / ours:.1f}×"


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
