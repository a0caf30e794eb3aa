"""An agent at work off the drawing thread: its preparation, and its decision for the present moment."""

from typing import NamedTuple

import numpy as np

from sim.agents.agent import Agent, Settings, Situation, action_of
from sim.agents.baselines import Qmdp
from sim.episode import Episode
from sim.problem import Problem
from sim.simulation import play_out
from sim.ui.state.jobs import Job, Lane, Lanes
from solvers.analysis.information import estimate
from solvers.arrays import Words
from solvers.jit import stopwatch
from solvers.sampling import stream_of
from solvers.search.guide import Guide
from solvers.search.tree import Plan, best_tried

_PATHS, _PATH_MOVES = 3, 12


class Thought(NamedTuple):
    action: int
    plan: Plan | None
    seconds: float
    qmdp: int | None  # what QMDP would do
    paths: list[list[int]]  # from the likeliest states, as the plan would take them if all went as aimed
    information: tuple[float, float] | None  # the worth of the position, and of one more reading


class Prepared(NamedTuple):
    agent: Agent
    baseline: Qmdp | None


class Mind:
    """Every result is keyed by the problem, the agent and the moment, so a stale one is never handed out."""

    def __init__(self, lanes: Lanes, settings: Settings) -> None:
        self.settings = settings
        self.preparing: Lane[Prepared] = lanes.new()
        self.thinking: Lane[Thought] = lanes.new()
        self._rival: Lane[float] = lanes.new()

    @property
    def error(self) -> str:
        return next((lane.job.error for lane in (self.preparing, self.thinking) if lane.job and lane.job.error), "")

    @property
    def values_information(self) -> bool:
        job = self.preparing.job
        return bool(job and job.result and _informed_guide(job.result.agent))

    def rest(self) -> None:
        self.preparing.cancel()
        self.thinking.cancel()

    def prepared(self, problem: Problem, kind: type[Agent]) -> Prepared | None:
        def work(job: Job[Prepared]) -> Prepared:
            agent = kind(problem, self.settings, lambda done: job(done if isinstance(done, float) else None))
            if kind.sees:
                return Prepared(agent, None)
            return Prepared(agent, Qmdp(problem, self.settings, job.check))

        # While the map is being painted, a guide would be out of date before it was done.
        return self.preparing.want((problem, kind), work, 0.15 if self.preparing.job else 0.0)

    def thought(self, episode: Episode, kind: type[Agent], moment: object) -> Thought | None:
        prepared = self.prepared(episode.problem, kind)
        if prepared is None:
            self.thinking.cancel()
            return None
        situation = Situation.of(episode)
        seeds = (self.settings.seed, episode.number, len(episode.moves))
        return self.thinking.want(
            (prepared.agent, moment), lambda _: _think(prepared, situation._replace(stream=stream_of(*seeds)))
        )

    def rival_score(self, problem: Problem, kind: type[Agent], key: Words, number: int) -> float | None:
        """What the agent earns in the episode of this number, which starts from the same luck."""
        prepared = self.prepared(problem, kind)

        def work(job: Job[float]) -> float:
            episode = Episode(problem, key, number, believes=not kind.sees)
            play_out(prepared.agent, episode, job.check)  # type: ignore[union-attr]
            return episode.total

        return self._rival.want((prepared.agent, number), work) if prepared and kind.portable else None


def _informed_guide(agent: Agent) -> Guide | None:
    guide: Guide | None = getattr(agent, "guide", None)
    return guide if guide and guide.informed else None


def _think(prepared: Prepared, situation: Situation) -> Thought:
    agent, baseline = prepared
    with stopwatch() as clock:
        decision = agent.decide(situation)
        seconds = clock()
    plan = decision if isinstance(decision, Plan) else None
    last = situation.last
    worth = None
    if guide := _informed_guide(agent):
        perfect, sample = estimate(guide.pomdp, guide.policy, situation.belief, last.aim if last else 0)
        worth = (guide.scale * perfect, guide.scale * sample)
    starts = [situation.state] if agent.sees else _likeliest(situation)
    paths = [_imagine(agent, plan, state) for state in starts] if plan else []
    return Thought(action_of(decision), plan, seconds, baseline.decide(situation) if baseline else None, paths, worth)


def _likeliest(situation: Situation) -> list[int]:
    belief = situation.belief
    strong = np.flatnonzero(belief >= 0.3 * belief.max())
    return [int(state) for state in strong[np.argsort(-belief[strong], kind="stable")[:_PATHS]]]


def _imagine(agent: Agent, plan: Plan, state: int) -> list[int]:
    """Down the tree by the likeliest outcome and reading, for as far as it was grown."""
    problem, tree, guide = agent.problem, plan.tree, getattr(agent, "guide", None)
    model, path, action = problem.model, [state], plan.action
    node = 0
    for _ in range(_PATH_MOVES):
        entries = model.entries(state, action)
        state += int(model.offset[entries][model.chance[entries].argmax()])
        path.append(state)
        if problem.final[state]:
            break
        reading = state if agent.sees else int(agent.senses().table[agent.senses().kind_at(action, state)].argmax())
        children = agent.children(plan, node, action)
        node = next((child for child in children if tree.reading[child] in (reading, -1)), 0)
        if not node or not (tree.total[node] or (guide and tree.value[node].any())):
            break
        action = int(tree.value[node].argmax()) if guide else best_tried(tree, node)
    return path
