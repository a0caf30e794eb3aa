"""The linear program, solved by HiGHS.

    minimise Σ V(s)   subject to   V(s) ≥ r(s, a) + γ Σ P(s′ | s, a) V(s′)   for every s and a

Its solution is the optimal value. HiGHS meets constraints only to about 1e-7, which a long horizon can
magnify; if the bound then falls short, the solution's policy is evaluated exactly.
"""

import threading
from collections.abc import Iterator
from typing import Any

import numpy as np

from solvers.arrays import Floats, ints
from solvers.errors import Unsuitable
from solvers.mdp.method import OutOfWork, Step
from solvers.mdp.policy_iteration import policy_iteration
from solvers.model import Model

MAX_STATES = 20_000
_MAX_SECONDS = 600


def linear_program(model: Model, values: Floats, precision: float) -> Iterator[Step]:
    if not np.isnan(values).any():
        yield from policy_iteration(model, values, precision)
        return
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    if np.count_nonzero(~model.final()) > MAX_STATES:
        raise Unsuitable(f"the linear program takes at most {MAX_STATES:,} open states; use the solver `auto`")
    rewards, scale = model.rewards().ravel(), model.reward_scale()
    rows = ints(np.flatnonzero(np.isfinite(rewards)))
    own = csr_array((np.ones(len(rows)), (np.arange(len(rows)), rows // model.actions)), (len(rows), model.states))
    constraints = model.discount * model.matrix(rows) - own
    results: list[Any] = []

    def run() -> None:
        # The interior-point method is several times faster here than HiGHS's own choice, the simplex.
        settings = {"bounds": (None, None), "method": "highs-ipm", "options": {"time_limit": _MAX_SECONDS}}
        results.append(linprog(np.ones(model.states), constraints, -rewards[rows] / scale, **settings))

    # HiGHS cannot be interrupted, so it runs aside while this thread stays able to stop.
    values[:] = 0
    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    while thread.is_alive():
        thread.join(0.02)
        yield Step(values, 0.0, 0, "working")
    if not results or not results[0].success:
        raise OutOfWork(f"HiGHS found no solution: {results[0].message if results else 'it failed'}")
    values[:] = results[0].x * scale
    yield Step(values, float(np.abs(values).max()), 0)
