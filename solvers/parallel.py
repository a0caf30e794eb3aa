"""Sharing a pass over the states between cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Result = TypeVar("Result")

CORES = min(os.cpu_count() or 1, 8)
_SMALLEST_SHARE = 25_000  # Below this, starting a thread costs more than it saves.


def over_ranges(work: Callable[[int, int], Result], count: int) -> list[Result]:
    """`work(begin, end)` for consecutive ranges that cover 0 … count."""
    shares = max(1, min(CORES, count // _SMALLEST_SHARE))
    edges = [count * share // shares for share in range(shares + 1)]
    if shares == 1:
        return [work(0, count)]
    with ThreadPoolExecutor(shares) as pool:
        others = pool.map(work, edges[1:-1], edges[2:])
        return [work(0, edges[1]), *others]
