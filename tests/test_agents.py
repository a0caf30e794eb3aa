"""Agents at play."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from sim import api, simulation
from sim.agents.agent import Settings, Situation
from sim.agents.table import AGENTS
from sim.episode import Episode
from sim.problem import Grid
from solvers.sampling import stream_of
from solvers.search import guided
from solvers.search.guide import hopeful_guide, informed_guide
from tests.conftest import level

OWN = """
class Walker:
    sees = True

    def act(self, view):
        print("thinking")
        return "up" if view.cell[0] else "right"

class Broken:
    def act(self, view):
        return view.belief.max() / 0 if view.moves < 1 else [][0]
"""


@pytest.mark.parametrize("name", AGENTS)
def test_every_agent_plays_and_repeats_itself(name):
    problem = level("S..G/...P", slip=0.1, step_reward=-0.04, discount=0.95)
    agent = AGENTS[name](problem, Settings(simulations=300))
    first, second = (simulation.simulate(agent, 40, seed=1) for _ in range(2))
    assert np.array_equal(first.returns, second.returns)
    assert first.mean > 0.55 or name == "random"


@pytest.mark.parametrize(("name", "policy"), [("optimal", None), ("random", "random")])
def test_simulated_returns_match_the_solved_value(name, policy):
    for problem in map(api.load, ("office", "book-grid", "machine")):
        results = api.simulate(problem, name, episodes=20_000)
        assert results.mean == approx(api.solve(problem, policy=policy).start_value, abs=4 * results.stderr + 0.004)


def test_every_agent_meets_the_same_luck():
    problem = api.load("twin-rooms")
    policy = api.solve(problem).policy.ravel()

    class Same:
        sees = True

        def act(self, view):
            return policy[view.state]

    assert api.simulate(problem, Same, episodes=50).returns == approx(api.simulate(problem, episodes=50).returns)


def test_sharing_between_processes_changes_nothing(monkeypatch):
    agent = AGENTS["pomcp-plain"](api.load("classic-4x3"), Settings(simulations=200))
    alone = simulation.simulate(agent, 12, jobs=1)
    monkeypatch.setattr(simulation, "_WORTH_SHARING", -1)
    monkeypatch.setattr(simulation, "_TRIAL_SECONDS", -1)
    assert np.array_equal(simulation.simulate(agent, 12, jobs=2).returns, alone.returns)


@pytest.mark.parametrize("name", ["pomcp", "pomcp-plain", "despot", "pomcpow", "uct"])
def test_play_does_not_depend_on_the_units_of_reward(name):
    plain = api.load("t-junction").level
    tiles = {symbol: replace(tile, reward=tile.reward and 1000 * tile.reward) for symbol, tile in plain.tiles.items()}
    scaled = replace(plain, tiles=tiles, step_reward=1000 * plain.step_reward)
    small, large = (
        api.simulate(Grid(replace(each, max_steps=30)), name, episodes=8, simulations=50) for each in (plain, scaled)
    )
    assert large.returns == approx(1000 * small.returns)


def test_the_default_planner_goes_for_information():
    guided_play, myopic = (
        api.simulate(api.load("twin-rooms"), name, episodes=300, simulations=2, jobs=1) for name in ("pomcp", "qmdp")
    )
    assert guided_play.mean > 0.3077 - 3 * guided_play.stderr > myopic.mean + 0.5


def test_search_lifts_a_weak_guide_and_never_passes_the_optimum():
    problem = api.load("tiger")
    weak = informed_guide(hopeful_guide(problem.model, problem.sensing.finite), stream_of(), work=0, rehearsed=False)
    values = [
        guided.search(weak, problem.model.start, stream_of(), simulations=count).tree.value[0].max() * weak.scale
        for count in (1, 30, 3000)
    ]
    assert -20.001 < values[0] < values[1] < values[2] <= 19.3714
    assert values[2] > -5


def test_the_guided_planner_earns_the_offline_bound_with_ranges():
    problem = api.load("range-finder")
    results = api.simulate(problem, "pomcp", episodes=100, simulations=5)
    offline = AGENTS["sarsop"](problem, Settings())  # Its work is counted, so a slow machine gets the same bound.
    assert results.mean > offline.guide.scale * offline.policy.value(problem.model.start) - 3 * results.stderr > 0


def test_the_tree_of_uct_can_be_followed_down():
    problem = level("S....G", step_reward=-0.04)
    agent = AGENTS["uct"](problem, Settings())
    plan, node = agent.decide(Situation.of(Episode(problem, stream_of()))), 0
    for state in (1, 2, 3, 4):
        (node,) = agent.children(plan, node, 1)
        assert plan.tree.reading[node] == state


@pytest.mark.parametrize("agent", ["pomcpow", "sarsop"])
def test_rooms_are_told_apart_by_their_ranges(agent):
    """The exits are swapped, and only the length of the stem differs. Guessing would earn nothing."""
    problem = level("G.P#P.G/#S###S#/#.###.#/#####.#/#####.#", discount=0.95, sensor="{kind: range}", max_steps=30)
    assert api.simulate(problem, agent, episodes=100).endings["G"] >= 95


def test_an_edit_that_makes_a_reading_impossible_restarts_the_belief():
    problem = api.load("classic-4x3", sensor_error=0, slip=0)
    episode = Episode(problem, stream_of())
    episode.state = problem.level.state_of((0, 1))
    episode.step(1)
    assert episode.surprised
    assert episode.belief[episode.state] > 0


def test_an_own_agent(cli, folder):
    (folder / "mine.py").write_text(OWN)
    found = cli("simulate classic-4x3 --slip 0 --agent optimal mine.py:Walker --episodes 3")
    assert [each["mean"] for each in found["agents"]] == approx([0.8, 0.8])
    (folder / "mine.py").write_text(OWN.replace("view.belief.max() / 0", "'up'"))
    assert "mine.py:11: IndexError" in cli("simulate classic-4x3 --agent mine.py:Broken", status=2)
