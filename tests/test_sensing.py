"""Filters, and the offline methods for sensors only."""

import csv
from math import exp, pi, sqrt

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

from sim import api
from sim.episode import Episode
from solvers.mdp.method import finish
from solvers.pomdp.coarse_ranges import coarsen
from solvers.pomdp.particle_filter import ParticleFilter
from solvers.pomdp.pruning import prune
from solvers.pomdp.solve import SOLVERS
from solvers.sampling import stream_of, table_dice, throw
from tests.conftest import PUBLIC, level, needs_public
from tests.reference import NAMES, World, random_level


@pytest.mark.parametrize("seed", range(80))
def test_the_filter_agrees_with_exact_fractions(seed):
    text = random_level(seed)
    problem, random = api.from_text(text), np.random.default_rng(seed)
    episode = Episode(problem, stream_of(seed))
    while not episode.ending and len(episode.moves) < 6:
        episode.step(int(random.integers(4)))
    history = [(move.aim, problem.sensing.text(move.reading)) for move in episode.moves if move.reading]
    found = api.filter(problem, " ".join(f"{NAMES[action]}:{reading}" for action, reading in history))
    belief, probability = World(text).filter(history)
    assert {cell: found.belief[cell] for cell in belief} == approx({cell: float(each) for cell, each in belief.items()})
    assert found.probability == approx(float(probability))


def test_going_on_is_evidence():
    found = api.filter(level("SSG", slip="{stay: 0.2}", sensor="{kind: none}"), "right:none")
    assert [*found.belief[0], found.probability] == approx([1 / 6, 5 / 6, 0, 0.6])


def test_an_impossible_reading_names_its_step(cli):
    assert "step 2" in cli("filter classic-4x3 --sensor-error 0 --history 'down:0011 up:1111'", status=2)


def test_ranges_follow_the_gaussian_density():
    problem = level("SS.#/....", sensor="{kind: range, noise: 0.5}")

    def density(distances):
        return (
            exp(-2 * sum((a - b) ** 2 for a, b in zip(distances, (0.1, 1.6, 0.9, 0), strict=True)))
            / (0.5 * sqrt(2 * pi)) ** 4
        )

    weights = np.array([density((0, 2, 1, 0)), density((0, 1, 1, 1))])
    found = api.filter(problem, "up:0.1,1.6,0.9,0")
    assert [*found.belief[0, :2], found.probability] == approx([*weights / weights.sum(), weights.mean()])
    assert api.filter(problem, "up:90,0,0,0").belief.sum() == approx(1)


def test_dice_are_fair():
    chances, stream = np.array([[0.5, 0, 0.001, 0.3, 0.199]]), stream_of(1)
    dice = table_dice(chances)
    counts = np.bincount([throw(dice, 0, stream) for _ in range(40_000)], minlength=5)
    assert (np.abs(counts - 40_000 * chances[0]) <= 4 * np.sqrt(40_000 * chances[0])).all()


def test_many_particles_agree_with_the_exact_filter():
    problem, history = api.load("twin-rooms"), "down:0000 down:0101 down:0101 right:0011"
    exact = api.filter(problem, history)
    cloud = api.filter(problem, history, particles=200_000)
    assert np.abs(exact.belief - cloud.belief).sum() < 0.02
    assert cloud.probability == approx(exact.probability, rel=0.05)


def test_particles_find_a_kidnapped_robot():
    problem, found = api.load("range-finder"), 0
    for seed in range(20):
        episode = Episode(problem, stream_of(seed))
        cloud = ParticleFilter(problem.model, 1.0 * (np.arange(problem.model.states) == 0), 300, stream_of(seed))
        episode.state = problem.level.state_of((5, 9))
        for action in [3, 1, 2] * 3:
            cloud.update(action, problem.sensing.likelihood(action, episode.step(action).reading)[0])
        found += cloud.belief()[episode.state] > 0.3
    assert found >= 15


def random_pomdp(seed, discount=0.6):
    random = np.random.default_rng(seed)
    parts = random.dirichlet([0.4] * 3, (2, 3)), random.normal(size=(3, 2)), random.dirichlet([0.4] * 2, (2, 3))
    return api.from_arrays(parts[0], parts[1], discount, observations=parts[2]), parts


def tree_value(parts, weights, steps, discount=0.6):
    moves, rewards, senses = parts
    ahead = [
        sum(tree_value(parts, weights @ moves[a] * senses[a, :, o], steps - 1) for o in range(2)) if steps > 1 else 0
        for a in range(2)
    ]
    return max(weights @ rewards[:, a] + discount * ahead[a] for a in range(2))


@pytest.mark.parametrize("seed", range(12))
def test_every_solver_brackets_a_full_tree_search(seed):
    problem, parts = random_pomdp(seed)
    assert api.solve_sensors(problem, horizon=6).lower == approx(tree_value(parts, np.full(3, 1 / 3), 6), abs=1e-8)
    truth = api.solve_sensors(problem, "exact", tolerance=1e-3)  # The same steps, run until they settle.
    assert 0 <= truth.upper - truth.lower < 2e-5
    for name, listed in SOLVERS.items():
        bounds = api.solve_sensors(problem, name, seconds=0.05 if name == "pbvi" else None)
        assert all(lower <= truth.upper and truth.lower <= upper for _, lower, upper in bounds.history), name
        assert bounds.upper - bounds.lower <= 1e-3 or not listed.closes_gap


@pytest.mark.parametrize("seed", range(5))
def test_pruning_keeps_what_a_linear_program_keeps(seed):
    vectors, needed = np.random.default_rng(seed).normal(size=(40, 2 + seed)), []
    for index, vector in enumerate(vectors):
        rivals, size = np.delete(vectors, index, axis=0) - vector, len(vector)
        lead = linprog(
            [0] * size + [-1],
            np.column_stack((rivals, np.ones(39))),
            np.zeros(39),
            [[1] * size + [0]],
            [1],
            [(0, 1)] * size + [(None, None)],
        )
        needed += [index] * (lead.fun < -1e-9)
    assert finish(prune(vectors, 1e-9)).tolist() == needed


def test_a_grid_at_discount_one():
    """With no slip and one start, the robot always knows where it is."""
    bounds = api.solve_sensors(api.load("classic-4x3", slip=0))
    assert bounds.lower <= 0.8 <= bounds.upper <= bounds.lower + 1e-3
    trapped = api.solve_sensors(level("S#G", discount=1, step_reward=-1))
    assert trapped.lower == trapped.upper == -np.inf


@needs_public
def test_public_models_load_and_their_bounds_fit_sarsop():
    with (PUBLIC / "pomdp" / "reference.csv").open() as file:
        for row in csv.DictReader(file):
            problem = api.load(PUBLIC / "pomdp" / row["file"])
            assert (problem.model.states, problem.model.actions, problem.pomdp.readings) == tuple(
                int(row[key]) for key in ("states", "actions", "observations")
            )
            if row["lower"]:
                bounds = api.solve_sensors(problem, seconds=0.2)
                digit = 5e-6 * abs(float(row["upper"]))
                assert bounds.lower <= float(row["upper"]) + digit and bounds.upper >= float(row["lower"]) - digit


@needs_public
@pytest.mark.parametrize(
    ("name", "options", "key", "value"),
    [
        ("tiger.95.pomdp", "--solver exact", "lower", 19.371368),
        ("cheese.95.pomdp", "--solver exact", "lower", 3.486207),
        ("bridge-repair.pomdp", "--horizon 1", "lower", -460),
        ("bridge-repair.pomdp", "--horizon 5", "lower", -1891.914071),
        ("forms.pomdp", "--horizon 1", "lower", 1.125),
        ("forms.pomdp", "--horizon 5", "lower", 0.430753),
        ("test12.mdp", "", "start_value", 15.789474),
    ],
)
def test_exact_values_from_pomdp_solve(cli, name, options, key, value):
    assert cli(f"solve '{PUBLIC / 'pomdp' / name}' {options}")[key] == approx(value, abs=1.5e-6)


@pytest.mark.parametrize("noise", [0.3, 2])
def test_coarse_ranges_have_the_chances_of_the_real_sensor(noise):
    sensing = level("S.......#/.#.#...../..#....G.", sensor=f"{{kind: range, noise: {noise}}}").sensing
    senses, boxes = coarsen(sensing.senses, sensing.ranges)
    random = np.random.default_rng(0)
    for state in (0, 4, 14):
        heard = np.clip(np.rint(random.normal(sensing.ranges.distance[state], noise, (20_000, 4))), 0, 32)
        shares = [((box.low <= heard) & (heard < box.high)).all(axis=1).mean() for box in boxes]
        assert sum(shares) == approx(1)
        assert senses.table[senses.kind_at(0, state)] == approx(shares, abs=0.012)
