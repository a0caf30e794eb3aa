"""Agents that search before every move."""

import numpy as np

from sim.agents.agent import Agent, Situation, Watch
from solvers.arrays import ints, row_max
from solvers.graph import Graph
from solvers.pomdp.model import Senses, hide
from solvers.pomdp.trials import horizon_of, luck_of
from solvers.sampling import Urn, stream_of, table_dice, urn_of
from solvers.search import despot, guided, pomcpow, rollouts
from solvers.search.guide import for_planning, hopeful_guide, informed_guide
from solvers.search.tree import Plan

SIMULATIONS = 4000


class Pomcp(Agent):
    title, searches = "POMCP, guided", True

    def prepare(self, watch: Watch | None) -> None:
        hopeful = hopeful_guide(self.problem.model, self.problem.sensing.finite, watch)
        self.guide = informed_guide(hopeful, stream_of(self.settings.seed, 1), watch=watch)

    def decide(self, situation: Situation) -> Plan:
        settings = self.settings
        return guided.search(
            self.guide,
            situation.belief,
            situation.stream,
            simulations=settings.simulations,
            exploration=settings.exploration,
        )


class Despot(Pomcp):
    title = "DESPOT"

    def prepare(self, watch: Watch | None) -> None:
        super().prepare(watch)
        self.luck = luck_of(self.guide.pomdp, stream_of())

    def decide(self, situation: Situation) -> Plan:
        luck, settings = self.luck._replace(stream=situation.stream), self.settings
        return despot.search(
            self.guide, luck, situation.belief, trials=settings.simulations, depth=settings.depth or 90
        )


class PlainPomcp(Agent):
    title, searches = "POMCP, plain", True

    def prepare(self, watch: Watch | None) -> None:
        model, self.scale = for_planning(self.problem.model)
        self.pomdp = hide(model, self.senses())
        self.luck = luck_of(self.pomdp, stream_of())
        reach = max(30, 3 * Graph(model).farthest())
        self.depth = self.settings.depth or min(horizon_of(self.pomdp, 0.01), reach, 300)

    def root(self, situation: Situation) -> Urn:
        return urn_of(situation.belief)

    def decide(self, situation: Situation) -> Plan:
        plan = rollouts.search(
            self.pomdp,
            self.luck._replace(stream=situation.stream),
            self.root(situation),
            simulations=self.settings.simulations or SIMULATIONS,
            depth=self.depth,
            sees=self.sees,
            exploration=self.settings.exploration,
        )
        return plan._replace(scale=self.scale)


class Uct(PlainPomcp):
    title, sees = "UCT", True

    def senses(self) -> Senses:
        return Senses(np.zeros((1, self.problem.model.states), np.int32), np.ones((1, 1)))

    def root(self, situation: Situation) -> Urn:
        return Urn(ints([situation.state]), table_dice(np.ones((1, 1))))

    def children(self, plan: Plan, node: int, action: int) -> list[int]:
        """Below the first level, all the ways to a state at one depth share a node."""
        if not node:
            return super().children(plan, node, action)
        tree, model = plan.tree, self.problem.model
        state, depth = int(tree.reading[node]), max(-int(tree.branch[node]), 1)
        reached = state + model.offset[model.entries(state, action)]
        return [child for child in tree.under(-depth - 1) if tree.reading[child] in reached]


class Pomcpow(PlainPomcp):
    title = "POMCPOW"

    def senses(self) -> Senses:
        return self.problem.sensing.senses

    def prepare(self, watch: Watch | None) -> None:
        super().prepare(watch)
        self.leaves = row_max(hopeful_guide(self.problem.model, self.senses(), watch).hopeful.alpha)

    def decide(self, situation: Situation) -> Plan:
        plan = pomcpow.search(
            self.pomdp,
            self.problem.sensing.ranges,
            self.luck._replace(stream=situation.stream),
            self.root(situation),
            self.leaves,
            simulations=self.settings.simulations or SIMULATIONS,
            depth=self.depth,
            exploration=self.settings.exploration,
        )
        return plan._replace(scale=self.scale)
