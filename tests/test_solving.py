"""The exact methods against exact fractions, and on the levels that break textbook solvers."""

from dataclasses import replace
from math import inf

import numpy as np
import pytest
from pytest import approx

from benchmarks import families
from sim import api
from sim.edits import paint
from sim.level import Tile
from sim.problem import Grid
from sim.sums import sums_at
from solvers.analysis.outcomes import flow
from solvers.mdp.certificate import closed_form_bound
from solvers.mdp.greedy import greedy
from solvers.mdp.margins import occupied
from solvers.mdp.methods import METHODS
from solvers.mdp.solve import solve
from tests.conftest import level, level_text
from tests.reference import World, limit, random_level


@pytest.mark.parametrize("seed", range(250))
def test_every_method_agrees_with_exact_fractions(seed):
    text = random_level(seed)
    world, problem = World(text), api.from_text(text)
    truth = {cell: limit(value) for cell, value in world.optimum().items()}
    for solver in METHODS:
        found = api.solve(problem, solver)
        assert found.error_bound <= 1e-6
        assert {cell: found.values[cell] for cell in truth} == approx(truth, abs=found.error_bound + 1e-10), solver
        if solver in ("auto", "vi"):
            earned = world.evaluate({cell: found.policy[cell] for cell in world.open})
            assert {cell: limit(value) for cell, value in earned.items()} == approx(truth, abs=1e-5), solver


@pytest.mark.parametrize("seed", range(40))
def test_levels_of_many_tiles_agree_with_the_linear_program(seed):
    problem = api.from_text(random_level(seed, size=(20, 24)))
    np.testing.assert_allclose(api.solve(problem).values, api.solve(problem, "lp").values, atol=2e-6, rtol=0)


@pytest.mark.parametrize("seed", range(40))
def test_long_run_reward_is_what_a_vanishing_discount_gives(seed):
    text = random_level(seed, discounts=[1])
    world = World(text)
    gains = api.solve(api.from_text(text), long_run=True).values
    for cell, value in world.optimum().items():
        assert gains[cell] == approx(float(value * (1 - world.discount())), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_the_bound_holds_for_values_that_are_wrong(seed):
    model = api.load("classic-4x3", discount=[1, 0.9][seed % 2]).model
    truth = solve(model, tolerance=1e-12).values
    wrong = truth + 1e-3 * np.random.default_rng(seed).normal(seed % 3 - 1, 0.2, len(truth)) * ~model.final()
    assert np.abs(wrong - truth).max() <= closed_form_bound(model, wrong, greedy(model, wrong, 0.0).residual) < 1


@pytest.mark.parametrize(
    "settings", [{}, {"discount": 0.999, "step_reward": -0.001}, {"discount": 1, "step_reward": -1}]
)
def test_a_warm_start_gives_the_cold_answer(settings):
    random, current = np.random.default_rng(1), families.weather(48, **settings)
    values = solve(Grid(current).model).values
    for tile in [Tile(wall=True), Tile(), Tile(reward=-5.0), Tile(reward=2.0, terminal=True), Tile(reward=0.5), Tile()]:
        row = int(random.integers(2, 46))
        current = paint(
            current,
            [
                (row, column)
                for column in range(48)
                if current.cells[row, column] < 5
                and all(each.teleport != (row, column) for each in current.tiles.values())
            ],
            tile,
        )
        warm = solve(Grid(current).model, initial=values)
        np.testing.assert_allclose(
            values := warm.values, solve(Grid(current).model, METHODS["pi"].method).values, atol=2e-6, rtol=0
        )


@pytest.mark.parametrize("discount", [0.97, 1])
def test_two_threads_give_the_textbook_answer_every_time(discount):
    model = Grid(families.weather(176, discount=discount, step_reward=-0.1)).model
    assert np.array_equal(solve(model).values, solve(model).values)
    np.testing.assert_allclose(solve(model).values, solve(model, METHODS["vi"].method).values, atol=2e-6, rtol=0)


def test_discount_zero(cli):
    assert cli("solve classic-4x3 --discount 0")["values"] == [
        approx(row) for row in ([-0.04] * 3 + [1], [-0.04, None, -0.04, -1], [-0.04] * 4)
    ]


@pytest.mark.parametrize("solver", METHODS)
def test_corridors_at_discount_one(solver):
    assert api.solve(level("S..G", discount=1, step_reward=-1), solver).values[0] == approx([-2, -1, 0, 1])
    free = api.solve(level("S..G", discount=1), solver)
    assert free.values[0] == approx([1] * 4)
    assert free.policy[0].tolist() == [1, 1, 1, -1]


def test_ties_end_policy_iteration_and_are_all_shown():
    problem = level(".../.G./...", discount=0.9, slip=0.2)
    found = api.solve(problem, "pi")
    assert found.iterations < 5
    assert [each.best for each in sums_at(problem.model, found.values.ravel(), 0, 2e-6)] == [False, True, True, False]


def test_when_living_pays_the_robot_avoids_both_exits(cli):
    assert cli("solve classic-4x3 --step-reward 0.1")["start_value"] == "inf"
    assert "for ever" in cli("solve classic-4x3 --step-reward 0.1", text=True)
    assert cli("analyze classic-4x3 --step-reward 0.1")["endings"] == {"G": 0, "P": 0, "never": 1}


def test_no_way_out(cli, folder):
    (folder / "a.yaml").write_text(level_text("S#G", discount=1, step_reward=-1))
    found = cli("solve a.yaml")
    assert found["values"] == [["-inf", None, 1]]
    assert "no sure way to an exit" in found["notes"][0]
    assert cli("simulate a.yaml --episodes 7")["endings"] == {"step_limit": 7}


@pytest.mark.parametrize(
    "settings", [{"discount": 0.9}, {"discount": 0.5, "step_reward": 0}, {"discount": 1, "step_reward": 0}]
)
def test_the_robot_walks_to_the_goal_where_values_are_flat(settings):
    model = Grid(families.maze(63, **settings)).model
    brisk = Grid(families.maze(63, discount=1, step_reward=-1)).model
    assert flow(model.following(solve(model).policy)).moves == approx(1 - solve(brisk).start_value, rel=0.01)


def test_huge_values_are_still_proven():
    found = api.solve(level("S" + "." * 3000 + "G", discount=1, step_reward=-1000, slip="{stay: 0.5}"))
    assert found.start_value == approx(1 - 2000 * 3001, abs=1e-6)


def test_a_discount_very_near_one():
    problem = level("+.", discount=1 - 2**-20, bump_reward=-5, tiles="{+: {reward: 1}}")
    assert api.solve(problem).values[0, 0] == approx(1 / (1 - (1 - 2**-20) ** 2), abs=1e-6)


def test_a_large_map_with_a_paying_tile():
    plain = families.clutter(96, discount=1, step_reward=-1)
    rich = paint(plain, [(1, 1)], Tile(reward=50.0))
    assert solve(Grid(rich).model).start_value == inf
    assert np.isfinite(
        solve(Grid(replace(paint(plain, [(95, 94)], Tile(reward=0.1)), bump_reward=-1.0)).model).start_value
    )


def test_stopping_short_says_so(cli):
    assert cli("solve classic-4x3 --tolerance 1e-30", status=1)["error_bound"] > 1e-30


def test_a_watcher_can_stop_any_method():
    def interrupt(_):
        raise KeyboardInterrupt

    for listed in METHODS.values():
        with pytest.raises(KeyboardInterrupt):
            solve(api.load("large-maze").model, listed.method, watch=interrupt)


def test_the_finite_horizon_policy_depends_on_the_time_left(cli):
    found = cli("solve near-and-far --slip 0 --horizon 20")
    assert (found["policies"][0][1][2], found["policies"][-3][1][2]) == ("right", "left")
    assert found["policies"][0] == found["policy"]
    assert "a step of its own" in found["notes"][1]


def test_a_policy_from_a_file(cli, folder):
    (folder / "arrows.txt").write_text("> > > G\n^ # ^ P\n^ < < <\n")
    assert cli("solve classic-4x3 --policy arrows.txt")["start_value"] == approx(0.705308, abs=1e-6)


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "td", "monte-carlo"])
def test_learning_comes_near_the_optimum(cli, method):
    found = cli(f"learn classic-4x3 --method {method}")
    assert 0.68 < found["start_value"] <= found["optimum"] + 1e-6
    assert found["values"][2][0] == approx(0.7, abs=0.08)


def test_sarsa_and_q_learning_part_ways_on_the_cliff(cli):
    bold = cli("learn cliff --method q-learning")
    careful = cli("learn cliff --method sarsa")
    assert bold["start_value"] == approx(-13)
    assert -20 < careful["start_value"] < -14
    assert careful["curve"][-1]["mean_return"] > bold["curve"][-1]["mean_return"] + 10


@pytest.mark.parametrize("discount", [0.95, 1])
@pytest.mark.parametrize("solver", ["auto", "vi", "pi"])
def test_empty_margins_change_nothing(solver, discount):
    small = families.weather(16, discount=discount)
    teleports = {symbol: tile for symbol, tile in small.tiles.items() if tile.teleport}
    moved = {symbol: Tile(teleport=(tile.teleport[0] + 300, tile.teleport[1])) for symbol, tile in teleports.items()}
    cells = np.pad(small.cells, ((300, 400), (0, 0)), constant_values=families.WALL)
    cells[0, 0] = families.PIT
    framed, steps = Grid(replace(small, cells=cells, tiles=small.tiles | moved)), []
    found, wanted = solve(framed.model, METHODS[solver].method, watch=steps.append), solve(Grid(small).model)
    assert occupied(framed.model)
    assert found.values.reshape(cells.shape)[300:316].ravel() == approx(wanted.values, abs=2e-6)
    assert found.values[0] == -1
    assert solve(framed.model.following(found.policy)).start_value == approx(wanted.start_value, abs=1e-5)
    assert {len(step.values) for step in steps if step.phase != "working"} == {cells.size}
