"""Outcomes, risk, information, rare failures, tuning, bandits and influence diagrams, each against an exact answer."""

from itertools import islice
from math import exp, log, prod

import numpy as np
import pytest
from pytest import approx

from sim import api
from sim.formats.diagram_reader import parse_diagram, read_diagram
from sim.library import examples
from solvers.analysis.bandit import Record, ucb1
from solvers.analysis.gaussian_process import ACQUISITIONS, maximise
from solvers.analysis.influence import best_strategy
from tests.conftest import level, level_text
from tests.reference import World, random_level


def test_returns_of_a_stalling_robot_are_geometric(cli, folder):
    (folder / "a.yaml").write_text(level_text("SG", discount=1, step_reward=-1, slip="{stay: 0.5}"))
    found = cli("analyze a.yaml")
    assert np.array(found["returns"][::-1][:4]) == approx(
        np.array([[0, 1 / 2], [-1, 1 / 4], [-2, 1 / 8], [-3, 1 / 16]])
    )
    assert found["worst"] == approx(
        {"share": 0.05, "value_at_risk": -4, "mean": -(6 / 32 + 4 * (0.05 - 1 / 32)) / 0.05}
    )
    assert found["expected_moves"] == approx(2)


@pytest.mark.parametrize("aversion", [-2, -0.3, 0.3, 0.6])
def test_risk_at_discount_one_has_a_closed_form(aversion):
    growth = exp(aversion)
    found = api.solve(level("SG", discount=1, step_reward=-1, slip="{stay: 0.5}"), risk=aversion)
    assert found.start_value == approx(
        1 - log(0.5 * growth / (1 - 0.5 * growth)) / aversion, abs=found.error_bound + 1e-12
    )


def test_risk_can_be_infinite():
    assert api.solve(level("SG", discount=1, step_reward=-1, slip="{stay: 0.5}"), risk=0.8).start_value == -np.inf


@pytest.mark.parametrize("seed", range(12))
def test_risk_under_a_discount_agrees_with_plain_recursion(seed):
    text, aversion = random_level(seed, discounts=[0.5]), (-1.5, 2.0)[seed % 2]
    world = World(text)
    sign = np.sign(aversion)
    exits = world.exit_values()
    utility = dict.fromkeys(world.cells, 1.0)
    for time in range(40, -1, -1):
        stake = aversion * 0.5**time
        options = {
            cell: [
                sum(float(p) * exp(-stake * r) * utility[end] for p, end, r in world.outcomes(cell, a))
                for a in range(4)
            ]
            for cell in world.open
        }
        utility = {cell: exp(-stake * value) for cell, value in exits.items()} | {
            cell: sign * min(sign * np.array(each)) for cell, each in options.items()
        }
    values = api.solve(api.from_text(text), risk=aversion).values
    assert {cell: values[cell] for cell in utility} == approx(
        {cell: -log(each) / aversion for cell, each in utility.items()}, abs=2e-6
    )


def test_risk_does_not_overflow():
    problem = level("GSP", discount=0.9, slip="{back: 0.1}", tiles="{G: {reward: 1e6}, P: {reward: -1e6}}")
    assert api.solve(problem, risk=-5, tolerance=1e-3).start_value == approx(0.9e6 + log(0.9) / 5, abs=1e-3)


def test_information_on_the_t_maze_and_the_tiger(cli):
    found = cli("information t-maze --history left:cue-left --seconds 0.1")
    assert found["evpi"] == approx(3.9 - 3.1, abs=1e-5)
    assert found["evsi"] == approx(0, abs=1e-5)  # A second cue can at most cancel the first.
    assert cli("information tiger --seconds 0.2")["evpi"] == approx(10 + 0.95 * 19.371368 - 19.371368, abs=1e-3)


def test_sensors_are_compared_by_play_where_bounds_would_say_nothing(cli, folder):
    (folder / "a.yaml").write_text(level_text("." * 2600 + "S.G", discount=1, step_reward=-1))
    found = cli("information a.yaml --episodes 3")
    assert found["seeing"] == approx(-1)
    assert [point["mean"] for point in found["played"]] == approx([-1] * 6)


def test_play_at_each_error_is_what_simulate_gives(cli):
    played = cli("information warehouse --lost --agent most-likely --episodes 40")["played"]
    alone = cli("simulate warehouse --lost --agent most-likely --episodes 40 --sensor-error 0")
    assert played[0]["mean"] == approx(alone["mean"])
    assert played[0]["gain"] == approx(alone["mean"] - played[2]["mean"])
    assert [point["kind"] for point in played] == ["walls"] * 5 + ["range"]
    assert played[0]["mean"] > played[4]["mean"]


def test_a_better_sensor_is_worth_more(cli):
    curve = cli("information twin-rooms --curve --seconds 0.1")["curve"]
    assert all(point["lower"] <= point["upper"] <= 0.7765 for point in curve)
    assert curve[0]["lower"] > curve[-1]["lower"] + 0.2


@pytest.mark.parametrize("seed", range(3))
def test_a_failure_of_one_in_a_billion(cli, folder, seed):
    (folder / "a.yaml").write_text(level_text("P........SG", discount=1, step_reward=-0.001, slip="{back: 1/11}"))
    found, exact = cli(f"stress a.yaml --seed {seed}"), 9 / (10**10 - 1)  # The gambler's ruin, at odds of ten to one.
    assert found["probability"] == approx(exact, rel=0.05)
    assert abs(found["probability"] - exact) < 4 * found["stderr"]
    assert [(move["aim"], move["went"]) for move in found["likeliest"]] == [("right", "left")] * 9


def test_a_common_failure_is_simply_counted(cli):
    found = cli("stress t-junction --agent qmdp --episodes 1000")
    played = cli("simulate t-junction --agent qmdp --seed 5")
    assert found["probability"] == approx(played["endings"]["P"] / 1000, abs=0.07)
    assert found["stderr"] < 0.02


def test_a_rare_failure_of_the_sensor(cli, folder):
    """The robot is blown onto a sign, which is wrong once in a billion, and believes it."""
    tiles = (
        "{S: {wind: {up: 1}}, l: {signal: {left: 0.999999999, right: "
        "1e-9}}, r: {signal: {right: 0.999999999, left: 1e-9}}}"
    )
    (folder / "a.yaml").write_text(level_text("GlP#PrG/#S###S#", discount=0.9, sensor="{kind: none}", tiles=tiles))
    found = cli("stress a.yaml --agent qmdp --episodes 5000")
    assert found["probability"] == approx(1e-9, rel=0.1)
    assert found["likeliest_probability"] == approx(0.5e-9)


@pytest.mark.parametrize("acquisition", ACQUISITIONS)
def test_tuning_needs_fewer_trials_than_random_search(acquisition):
    def trials_needed(points, peak):
        return next((count for count, point in enumerate(points, 1) if np.abs(point - peak).max() < 0.06), 30)

    guided, blind = [], []
    for seed in range(12):
        random = np.random.default_rng(seed)
        peak = random.uniform(0.15, 0.85, 2)
        search = maximise(
            lambda point, peak=peak: -float(np.sqrt(0.05 + ((point - peak) ** 2).sum())), 2, acquisition, random
        )
        guided.append(trials_needed((trial.process.x[-1] for trial in islice(search, 30)), peak))
        blind.append(trials_needed(random.random((30, 2)), peak))
    assert np.mean(guided) < 0.7 * np.mean(blind)


def test_tuning_a_level(cli):
    assert cli("tune classic-4x3 --vary slip=0:0.8 --trials 8")["best"]["slip"] < 0.05


def test_ucb1_is_the_formula():
    random = np.random.default_rng(0)
    pulls = random.permuted(np.tile([3, 9, 20, 68], (50, 1)), axis=1).astype(np.int32)
    wins = random.binomial(pulls, 0.5).astype(float)
    assert (
        ucb1(Record(wins, pulls, 0), random).tolist()
        == (wins / pulls + np.sqrt(2 * log(100) / pulls)).argmax(axis=1).tolist()
    )


def test_bandit_regret(cli):
    rules = cli("bandit --rounds 1000 --epsilon 1")["rules"]
    assert rules["epsilon-greedy"]["regret"] == approx(1000 * (0.8 - np.mean([0.2, 0.55, 0.5, 0.8])), rel=0.01)
    assert rules["thompson"]["regret"] < rules["ucb1"]["regret"] < sum(8 * log(1000) / gap for gap in (0.6, 0.25, 0.3))


def enumerated(diagram):
    """Through every world, in the order that things become known."""
    order = list(
        dict.fromkeys(
            [*(name for decision, known in diagram.decisions.items() for name in (*known, decision)), *diagram.chances]
        )
    )

    def value(world):
        if len(world) == len(order):
            chances, utilities = (
                [factor.table[tuple(world[name] for name in factor.variables)] for factor in group.values()]
                for group in (diagram.chances, diagram.utilities)
            )
            return prod(chances) * sum(utilities)
        name = order[len(world)]
        return (max if name in diagram.decisions else sum)(
            value(world | {name: index}) for index in range(len(diagram.values[name]))
        )

    return value({})


@pytest.mark.parametrize("seed", range(25))
def test_elimination_agrees_with_enumeration(seed):
    random = np.random.default_rng(seed)
    names = []
    lines = {"chance": [], "decisions": [], "utilities": []}

    def table(given, leaf):
        return f"{{a: {table(given[1:], leaf)}, b: {table(given[1:], leaf)}}}" if given else leaf()

    for index, section in enumerate(
        [*random.permutation(["chance"] * 4 + ["decisions"] * 2), "utilities", "utilities"]
    ):
        given = [name for name in names if random.random() < 0.5]
        leaf = (
            (lambda: random.integers(-9, 9))
            if section == "utilities"
            else lambda: f"[{(n := random.integers(5))}/4, {4 - n}/4]"
        )
        fields = f"knows: {given}" if section == "decisions" else f"given: {given}, table: {table(given, leaf)}"
        lines[section].append(f"  n{index}: {{{'values: [a, b], ' * (section != 'utilities')}{fields}}}\n")
        names += [f"n{index}"] * (section != "utilities")
    _, diagram = parse_diagram("".join(f"{section}:\n{''.join(nodes)}" for section, nodes in lines.items()), "random")
    assert best_strategy(diagram).utility == approx(enumerated(diagram))


def test_shipped_diagrams(cli):
    for name, path in examples().items():
        assert cli(f"decide {name}")["expected_utility"] == approx(enumerated(read_diagram(path)[1]))
    found = cli("decide test-then-treat")
    assert {(rule["when"]["result"], rule["choose"]) for rule in found["policy"]["treatment"]} == {
        ("positive", "treat"),
        ("negative", "wait"),
        ("none", "wait"),
    }
    assert found["information"][0]["worth"] == approx(0.2 * 75 + 0.8 * 100 - found["expected_utility"])
