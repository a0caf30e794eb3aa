"""Many episodes of one agent, shared between processes when that pays."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim.agents.agent import Agent, Situation, action_of
from sim.episode import Episode
from sim.problem import STEP_LIMIT
from solvers.arrays import Floats, Ints, Words, floats, ints
from solvers.jit import stopwatch
from solvers.parallel import CORES
from solvers.playout import play
from solvers.sampling import stream_of
from solvers.search.tree import Plan

_WORTH_SHARING = 3.0  # Seconds of work left. Starting the processes takes about one.
_TRIAL_SECONDS = 0.3  # Episodes run here first, which times them and compiles their kernels once.
_BATCH_SECONDS = 0.5


class _Batch(NamedTuple):
    returns: Floats
    last: Ints
    moves: Ints
    simulations: int = 0
    thinking: float = 0.0  # seconds


@dataclass(frozen=True)
class Results:
    returns: Floats  # [episode] discounted
    last: Ints  # [episode] the state that it ended in
    moves: Ints  # [episode]
    endings: dict[str, int]
    seconds_per_move: float
    simulations_per_second: float | None

    @property
    def mean(self) -> float:
        return float(self.returns.mean())

    @property
    def stderr(self) -> float:
        return standard_error(self.returns)


def standard_error(samples: Floats) -> float:
    return float(samples.std(ddof=1) / np.sqrt(len(samples))) if len(samples) > 1 else np.nan


def margin(samples: Floats) -> float:
    """Half the width of a 95% confidence interval for the mean, by Student's t."""
    from scipy.special import stdtrit

    return float(stdtrit(len(samples) - 1, 0.975) * standard_error(samples))


def play_out(agent: Agent, episode: Episode, watch: Callable[[], None] | None = None) -> tuple[int, float]:
    """To the episode's end. Returns the simulations that the agent ran, and its seconds of thought."""
    simulations, thinking = 0, 0.0
    with stopwatch() as clock:
        while not episode.ending:
            began = clock()
            decision = agent.decide(Situation.of(episode))
            thinking += clock() - began
            simulations += decision.simulations if isinstance(decision, Plan) else 0
            episode.step(action_of(decision))
            if watch:
                watch()
    return simulations, thinking


def _run(agent: Agent, key: Words, numbers: range, watch: Callable[[], None] | None = None) -> _Batch:
    problem = agent.problem
    if agent.table is not None:
        return _Batch(
            *play(problem.model, problem.moves, problem.starts, agent.table, key, numbers, problem.step_limit)
        )
    rows = []
    for number in numbers:
        episode = Episode(problem, key, number, believes=not agent.sees)
        effort = play_out(agent, episode, watch)
        rows.append((episode.total, episode.state, len(episode.moves), *effort))
    returns, last, moves, simulations, thinking = floats(rows).T
    return _Batch(returns, ints(last), ints(moves), int(simulations.sum()), float(thinking.sum()))


def _batches(agent: Agent, key: Words, episodes: int, jobs: int, watch: Callable[[], None] | None) -> Iterator[_Batch]:
    done, size = 0, 1
    with stopwatch() as clock:
        while done < episodes:
            yield _run(agent, key, range(done, min(done + size, episodes)), watch)
            done = min(done + size, episodes)
            each = max(clock(), 1e-6) / done
            size = max(1, min(int(0.1 / each), 4 * done))
            shareable = jobs > 1 and agent.portable and agent.table is None and episodes - done > 1
            if shareable and clock() > _TRIAL_SECONDS and each * (episodes - done) > _WORTH_SHARING:
                break
    if done < episodes:
        from joblib import Parallel, delayed

        size = max(1, min(int(_BATCH_SECONDS / each), (episodes - done) // jobs))
        shares = (range(begin, min(begin + size, episodes)) for begin in range(done, episodes, size))
        # Shared read-only arrays would be another type to numba, and compile everything again.
        yield from Parallel(jobs, return_as="generator", max_nbytes=None)(
            delayed(_run)(agent, key, share) for share in shares
        )


def simulate(
    agent: Agent, episodes: int, *, seed: int = 0, jobs: int | None = None, watch: Callable[[int], None] | None = None
) -> Results:
    """`watch` gets the number of episodes done, and can stop the work by raising."""
    batches, done = [], 0

    def tell() -> None:
        if watch:
            watch(done)

    for batch in _batches(agent, stream_of(seed), episodes, jobs or CORES, tell):
        batches.append(batch)
        done += len(batch.returns)
        tell()
    returns, last, moves = (np.concatenate([batch[column] for batch in batches]) for column in range(3))
    simulations = sum(batch.simulations for batch in batches)
    thinking = sum(batch.thinking for batch in batches)
    endings: Counter[str] = Counter()
    for state, count in zip(*np.unique(last, return_counts=True), strict=True):
        endings[agent.problem.ending_name(state) if agent.problem.final[state] else STEP_LIMIT] += int(count)
    rate = simulations / thinking if simulations else None
    return Results(returns, last, moves, dict(endings.most_common()), thinking / max(int(moves.sum()), 1), rate)
