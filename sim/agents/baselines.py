"""Agents that do no search at the time of a move."""

import numpy as np

from sim.agents.agent import Agent, Situation, Watch
from solvers.mdp.solve import solve
from solvers.playout import AT_RANDOM, random_action
from solvers.pomdp.solve import SOLVERS
from solvers.sampling import stream_of
from solvers.search.guide import WORK, hopeful_guide


class Optimal(Agent):
    title, sees = "Optimal policy", True

    def prepare(self, watch: Watch | None) -> None:
        self.table = solve(self.problem.model, watch=watch).policy

    def decide(self, situation: Situation) -> int:
        assert self.table is not None
        return int(self.table[situation.state])


class Random(Agent):
    title, sees, table = "Random moves", True, AT_RANDOM

    def decide(self, situation: Situation) -> int:
        return random_action(len(self.problem.actions), situation.stream)


class Qmdp(Agent):
    """The action that would be best on average if the robot were about to learn where it is."""

    title = "QMDP"

    def prepare(self, watch: Watch | None) -> None:
        self.guide = hopeful_guide(self.problem.model, self.problem.sensing.finite, watch)
        self.policy = self.guide.hopeful

    def decide(self, situation: Situation) -> int:
        return self.policy.choose(situation.belief)


class MostLikely(Qmdp):
    """Acts as if it were in the likeliest state."""

    title = "Most likely cell"

    def decide(self, situation: Situation) -> int:
        return int(self.policy.alpha[situation.belief.argmax()].argmax())


class Reactive(Qmdp):
    """Has no memory: it weighs every state by the last reading alone."""

    title = "Last reading only"

    def decide(self, situation: Situation) -> int:
        last, problem = situation.last, self.problem
        if last is None or last.reading is None:
            return self.policy.choose(problem.model.start)
        weights = problem.sensing.likelihood(last.aim, last.reading)[0] * ~problem.final
        return self.policy.choose(weights if np.any(weights) else problem.anywhere())


class Pbvi(Qmdp):
    """Follows the vectors that a fixed amount of offline work gives."""

    title, solver = "PBVI", "pbvi"

    def prepare(self, watch: Watch | None) -> None:
        super().prepare(watch)
        for progress in SOLVERS[self.solver].steps(self.guide.pomdp, 1e-5, stream_of(self.settings.seed)):
            if watch:
                watch(progress)
            # On a large map the vectors outgrow the caches, so the same work takes longer.
            if progress.work > 2 * WORK / (1 + len(self.guide.pomdp.live) / 3000):
                break
        self.policy = progress.policy()


class Sarsop(Pbvi):
    title, solver = "SARSOP", "sarsop"
