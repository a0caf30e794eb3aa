"""slipgrid from Python: load a level or give arrays, then solve, filter and simulate.

Arrays by state come back in the map's shape for a grid, and flat otherwise.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim import loading, simulation
from sim.agents.agent import Settings
from sim.agents.own import adapt
from sim.agents.table import find_agent
from sim.errors import InputError
from sim.exporting import Exhibit, convert
from sim.formats.arrays import table_of
from sim.formats.gym_reader import from_gym
from sim.formats.level_reader import parse_level
from sim.formats.text import tidy
from sim.picture.files import svg
from sim.picture.scene import Scene
from sim.problem import Grid, Problem
from sim.reports.sensing import belief_after, bounds_of
from sim.reports.solving import solution_of
from sim.simulation import Results
from solvers.arrays import Floats, Ints, floats, ints
from solvers.errors import Unsuitable
from solvers.playout import AT_RANDOM
from solvers.pomdp.solve import Bounds

__all__ = [
    "Belief",
    "Bounds",
    "InputError",
    "Matrices",
    "Problem",
    "Results",
    "Solution",
    "Unsuitable",
    "filter",
    "from_arrays",
    "from_gym",
    "from_text",
    "load",
    "matrices",
    "save",
    "simulate",
    "solve",
    "solve_sensors",
]


def load(level: str | Path, **overrides: Any) -> Problem:
    """Anything that the commands take as LEVEL, with their overrides, such as `slip=0.3` or `goal=(2, 5)`."""
    return loading.load(str(level), loading.Overrides(**overrides))


def from_text(text: str) -> Problem:
    """A level in YAML."""
    return Grid(parse_level(tidy(text)))


def from_arrays(
    transitions: Any,
    rewards: ArrayLike,
    discount: float,
    *,
    start: ArrayLike | None = None,
    observations: ArrayLike | None = None,
) -> Problem:
    """`transitions` is [action, state, next state], dense or one sparse matrix for each action. `rewards` is
    [state, action], [state], or [action, state, next state]. `observations` is [action, next state, reading]."""
    return table_of(transitions, rewards, discount, start, observations)


def save(problem: Problem, path: str | Path) -> None:
    """As `.yaml`, `.mdp` or `.pomdp`."""
    convert(problem, Path(path))


def _shaped(problem: Problem, by_state: Any, blank: float | None = None, exits: bool = True) -> Any:
    if not isinstance(problem, Grid):
        return by_state[: len(problem.arrange(problem.model.start))]
    level, grid = problem.level, by_state.reshape(problem.level.shape)
    return (
        grid if blank is None else np.where(level.where("standable") | (level.where("terminal") & exits), grid, blank)
    )


@dataclass(frozen=True, repr=False)
class _Pictured:
    _scene: Scene

    def save(self, path: str | Path) -> None:
        """As `.png`, `.svg`, `.csv`, `.tex` or `.json`."""
        Exhibit(self._scene).write(Path(path))

    def _repr_svg_(self) -> str:
        return svg(Exhibit(self._scene).figure())


@dataclass(frozen=True, repr=False)
class Solution(_Pictured):
    values: Floats  # NaN for walls and restart tiles
    policy: Ints  # a place in the problem's `actions`; −1 where there is no choice to make
    start_value: float
    error_bound: float
    iterations: int
    seconds: float

    def __repr__(self) -> str:
        return f"Solution(start_value={self.start_value:.6g}, error_bound={self.error_bound:.2g})"


@dataclass(frozen=True, repr=False)
class Belief(_Pictured):
    belief: Floats
    probability: float  # of going on and getting the readings

    def __repr__(self) -> str:
        return f"Belief(probability={self.probability:.6g})"


def solve(
    problem: Problem,
    solver: str = "auto",
    *,
    tolerance: float = 1e-6,
    iterations: int | None = None,
    horizon: int | None = None,
    risk: float | None = None,
    long_run: bool = False,
    policy: ArrayLike | str | None = None,
) -> Solution:
    """With a `policy`, or "random", it evaluates that. Raises ArithmeticError if the tolerance is out of reach."""
    given = None if policy is None else _policy(problem, policy)
    if not tolerance > 0 or (iterations or 0) < 0 or (horizon or 0) < 0:
        raise InputError("the tolerance must be above 0, and iterations and horizon at least 0")
    found = solution_of(
        problem,
        solver,
        tolerance=tolerance,
        iterations=iterations,
        horizon=horizon,
        policy=given,
        risk=risk,
        long_run=long_run,
    )
    if found.shortfall:
        raise ArithmeticError(f"the solver stopped short: {found.shortfall}")
    arrows = found.policy if given is None else given if len(given) else None
    shaped = _shaped(problem, np.full(problem.model.states, -1) if arrows is None else arrows, -1, exits=False)
    scene = Scene(problem, found.values, policy=arrows)
    return Solution(
        scene,
        _shaped(problem, found.values, np.nan),
        shaped,
        found.start_value,
        found.error_bound,
        found.iterations,
        found.seconds,
    )


def _policy(problem: Problem, policy: ArrayLike | str) -> Ints:
    if isinstance(policy, str) and policy == "random":
        return AT_RANDOM
    given = np.ravel(policy)
    if given.dtype.kind in "iu" and len(given) == np.size(_shaped(problem, problem.final)):
        actions = np.where(problem.final, 0, np.pad(given, (0, problem.model.states - len(given))))
        if 0 <= actions.min() <= actions.max() < problem.model.actions:
            return ints(actions)
    raise InputError(f'a policy is "random", or a whole number from 0 to {problem.model.actions - 1} for each state')


def solve_sensors(
    problem: Problem,
    solver: str = "auto",
    *,
    seconds: float | None = None,
    tolerance: float = 1e-3,
    horizon: int | None = None,
) -> Bounds:
    """Proven bounds on the best return with sensors only, and the alpha vectors."""
    return bounds_of(problem, solver, seconds=seconds, tolerance=tolerance, horizon=horizon)


def filter(problem: Problem, history: str, *, particles: int | None = None, seed: int = 0) -> Belief:
    """`history` is text such as "up:1001 right:0011"."""
    belief, probability = belief_after(problem, history, particles, seed)
    return Belief(Scene(problem, belief, "belief", chances=True), _shaped(problem, belief), probability)


def simulate(
    problem: Problem,
    agent: str | type = "optimal",
    *,
    episodes: int = 1000,
    seed: int = 0,
    simulations: int | None = None,
    depth: int | None = None,
    jobs: int | None = None,
) -> Results:
    """`agent` is a name, or your own class with an `act` method."""
    if min(episodes, simulations or 1, depth or 1, jobs or 1) < 1 or seed < 0:
        raise InputError("episodes, simulations, depth and jobs must be at least 1, and the seed at least 0")
    kind = find_agent(agent) if isinstance(agent, str) else adapt(agent)
    return simulation.simulate(kind(problem, Settings(simulations, depth, seed=seed)), episodes, seed=seed, jobs=jobs)


@dataclass(frozen=True)
class Matrices:
    """Every row sums to 1: exits and walls lead to one extra, last state, which absorbs and pays nothing."""

    transitions: Any  # [action, state, next state], or one scipy CSR array for each action
    rewards: Floats  # [state, action]
    start: Floats  # [state]
    discount: float


def matrices(problem: Problem, *, sparse: bool = False) -> Matrices:
    """A grid's cell [row, column] is state row × columns + column."""
    from scipy.sparse import block_array, csr_array

    model, extra = problem.model, int(problem.final.any())
    if not sparse and model.actions * model.states**2 > 250_000_000:
        raise InputError("dense matrices of this size would take gigabytes; pass sparse=True")
    each = [model.following(np.full(model.states, action, np.int32)).matrix() for action in range(model.actions)]
    if extra:
        ending = csr_array(floats(problem.final[:, None]))
        each = [block_array([[matrix, ending], [None, csr_array([[1.0]])]], format="csr") for matrix in each]
    transitions = each if sparse else np.stack([matrix.toarray() for matrix in each])
    return Matrices(
        transitions, np.pad(model.rewards(), ((0, extra), (0, 0))), np.pad(model.start, (0, extra)), model.discount
    )
