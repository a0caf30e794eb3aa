"""Sharing a pass over the states between cores. Kernels release the GIL, so threads are enough."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise

CORES = min(os.cpu_count() or 1, 8)
_SMALLEST_SHARE = 25_000  # Below this, starting a thread costs more than it saves.


def over_ranges[Result](work: Callable[[int, int], Result], count: int) -> list[Result]:
    """`work(begin, end)` for consecutive ranges that cover 0 … count."""
    shares = max(1, min(CORES, count // _SMALLEST_SHARE))
    edges = [count * share // shares for share in range(shares + 1)]
    return together([partial(work, begin, end) for begin, end in pairwise(edges)])


def together[Result](jobs: Sequence[Callable[[], Result]]) -> list[Result]:
    """The first runs in this thread."""
    if len(jobs) == 1:
        return [jobs[0]()]
    with ThreadPoolExecutor(len(jobs) - 1) as pool:
        others = [pool.submit(job) for job in jobs[1:]]
        return [jobs[0](), *(other.result() for other in others)]
