"""Maps, Cassandra files, Gymnasium, exports and homework."""

import csv
import json
import warnings
from xml.etree import ElementTree

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image
from pytest import approx

from sim import api
from tests.conftest import PUBLIC, level_text, needs_public
from tests.reference import random_level

ROS = "image: a.png\nresolution: 0.5\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n"
HEADER = "discount: 0.5\nvalues: cost\nstates: a b c\nactions: 2\nobservations: x y\n"


def test_a_moving_ai_map_and_its_scenario(cli, folder):
    (folder / "m.map").write_bytes(b"type octile\r\nheight 2\r\nwidth 4\r\nmap\r\nGS@.\r\nT...")
    (folder / "m.scen").write_text("version 1\n0\tmaps/m.map\t4\t2\t0\t0\t3\t0\t4\n")
    assert "--goal" in cli("solve m.map", status=2)
    for words in ("m.scen", "m.map --scen m.scen", "m.map --start 0,0 --goal 0,3"):
        assert cli(f"solve {words} --slip 0")["start_value"] == approx(-5)


def test_a_ros_map(folder):
    Image.fromarray(np.array([[254, 205, 254, 254], [254, 254, 254, 254], [0, 254, 254, 254]], np.uint8)).save("a.png")
    (folder / "a.yaml").write_text(ROS)
    (folder / "b.yaml").write_text(ROS.replace("negate: 0", "negate: true"))
    assert api.load("a.yaml", goal=(0, 0)).level.rows() == ["G#..", "....", "#..."]
    assert api.load("a.yaml", goal=(0, 1), cell_size=1).level.rows() == ["#G", "#."]
    with pytest.raises(api.InputError, match="is on a wall"):
        api.load("b.yaml", goal=(0, 0))


@needs_public
@pytest.mark.parametrize(
    ("name", "free"),
    [("Berlin_1_256.map", 47_540), ("den520d.map", 28_178), ("depot.yaml", 179_481), ("tb3_sandbox.yaml", 7903)],
)
def test_public_maps(cli, name, free):
    cli(f"convert '{PUBLIC / 'maps' / name}' out.yaml")
    assert np.count_nonzero(api.load("out.yaml").level.where("standable")) == free


def test_the_last_cassandra_statement_wins(folder):
    body = (
        "start exclude: a\nT: * uniform\nT: 0 : a : * 0\nT: 0 : a : c 1\n"
        "T: 1 identity\nT:1:b reset\nO: * : *\n1 0\nO: * : c\n0,25;.75\n"
    )
    (folder / "a.pomdp").write_text(HEADER + body + "R: 0 : a : c : y 8\nR: * : * : * : * 1\nR: 0 : a : c\n0 4\n")
    found = api.matrices(api.load("a.pomdp"))
    assert found.transitions == approx(
        np.array([[[0, 0, 1], [1 / 3] * 3, [1 / 3] * 3], [[1, 0, 0], [0, 0.5, 0.5], [0, 0, 1]]])
    )
    assert found.rewards == approx(np.array([[-3, -1], [-1, -1], [-1, -1]]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            HEADER + "T: * identity\nT: 1 : b : a 0.5\nO: * uniform",
            "a.pomdp:7: the probabilities of `T: 1 : b` add up to 1.5",
        ),
        (HEADER + "T: 0 : d uniform", "a.pomdp:6: unknown state 'd'"),
        (HEADER + "T: 0 : a\n0.5,0.5,0", "a.pomdp:7: a probability must be a number"),
        ("discount: 1\nstates: 99999999999", "a.pomdp:2: the number of states"),
        ("discount: 1\nstates: 900000\nactions: 1\nT: * uniform", "limit"),
    ],
)
def test_bad_cassandra_files(cli, folder, text, expected):
    (folder / "a.pomdp").write_text(text)
    assert expected in cli("solve a.pomdp", status=2)


@pytest.mark.parametrize("seed", range(30))
def test_converted_models_keep_their_value(folder, seed):
    problem = api.from_text(random_level(seed, discounts=(0, 0.9, 0.9)))
    for name in ("a.mdp", "a.pomdp"):
        api.save(problem, name)
        assert api.solve(api.load(name)).start_value == approx(api.solve(problem).start_value, abs=3e-6)
    assert api.solve_sensors(api.load("a.pomdp"), horizon=2).lower == approx(
        api.solve_sensors(problem, horizon=2).lower, abs=1e-7
    )


def test_matrices_solve_elsewhere_and_come_back():
    found, values = api.matrices(api.load("book-grid")), np.zeros(13)
    for _ in range(300):
        values = (found.rewards.T + found.discount * found.transitions @ values).max(axis=0)
    assert found.start @ values == approx(0.490684, abs=1e-6)
    again = api.from_arrays(api.matrices(api.load("book-grid"), sparse=True).transitions, found.rewards, 0.9)
    assert api.solve(again).values == approx(values, abs=1e-6)


@pytest.mark.parametrize(
    "name", ["classic-4x3", "cliff", "twin-rooms-sensors", "range-finder-sensors", "tiger-sensors", "machine"]
)
def test_gymnasium_accepts_our_environments(name):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(f"sim.gym:slipgrid/{name}-v0", render_mode="rgb_array").unwrapped)


def test_our_environment_pays_the_solved_value():
    environment = gymnasium.make("sim.gym:slipgrid/Level-v0", level="book-grid")
    policy = api.solve(api.load("book-grid")).policy.ravel()
    total = 0
    for seed in range(2000):
        (state, _), weight, ended = environment.reset(seed=seed), 1, False
        while not ended:
            state, reward, ended, _, _ = environment.step(policy[state])
            total, weight = total + weight * reward, 0.9 * weight
    assert total / 2000 == approx(0.490684, abs=0.02)


@pytest.mark.parametrize(
    ("prefix", "is_grid"),
    [("FrozenLake8x8", True), ("CliffWalking-", True), ("CliffWalkingSlippery", True), ("Taxi", False)],
)
def test_gymnasium_tables(prefix, is_grid):
    name = max(name for name in gymnasium.registry if name.startswith(prefix))
    core = gymnasium.make(name).unwrapped
    problem = api.load(f"gym:{name}", discount=0.9)
    values = np.zeros(len(core.P))
    for _ in range(170):
        values = [
            max(sum(p * (r + 0.9 * values[to] * (not end)) for p, to, r, end in row) for row in core.P[s].values())
            for s in core.P
        ]
    assert api.solve(problem).start_value == approx(core.initial_state_distrib @ values, abs=1e-5)
    assert hasattr(problem, "level") == is_grid


def test_our_policy_wins_in_gymnasium():
    environment = gymnasium.make("FrozenLake-v1")
    policy = api.solve(api.load("gym:FrozenLake-v1")).policy.ravel()
    wins = 0
    for seed in range(600):
        (state, _), over = environment.reset(seed=seed), False
        while not over:
            state, reward, ended, cut, _ = environment.step(3 - policy[state])
            wins, over = wins + reward, ended or cut
    assert wins / 600 == approx(0.74, abs=0.06)


def test_exports(cli, folder):
    for name in (
        "a.png",
        "a.gif --iterations 5",
        "b.gif --episode",
        "a.csv",
        "b.csv --episode --seed 1",
        "c.csv --show policy",
        "a.json",
        "q.svg --show q",
    ):
        cli(f"export classic-4x3 {name}")
    picture = np.array(Image.open("a.png"))
    assert (picture == (254, 232, 56)).all(axis=2).sum() > 30_000  # The best cell, in the scale's top colour.
    assert Image.open("a.gif").n_frames == 6
    assert Image.open("b.gif").n_frames > 20
    assert json.loads((folder / "a.json").read_text())["values"][2][0] == approx(0.705308, abs=1e-6)
    assert cli("check classic-4x3 a.csv")["correct"] and cli("check classic-4x3 c.csv")["correct"]
    trace = list(csv.DictReader((folder / "b.csv").read_text().splitlines()))
    assert (trace[0]["from"], trace[0]["aim"], trace[-1]["to"]) == ("2,0", "up", "0,3")
    assert all(move["went"] in ("up", "right", "down", "left") for move in trace)


def test_a_users_text_stays_text(cli, folder):
    name = r"<b>&\input{x}_100% [red]$"
    (folder / "a.yaml").write_text(level_text("S.G", name=f"'{name}'", tiles="{G: {label: '=1+<i>&'}}"))
    for ending in ("svg", "tex", "csv"):
        cli(f"export a.yaml a.{ending}")
    assert {name, "=1+<i>&"} <= {element.text for element in ElementTree.parse("a.svg").iter()}
    assert (
        r"\caption{\textless{}b\textgreater{}\&\textbackslash{}input\{x\}\_100\% {[}red{]}\$}"
        in (folder / "a.tex").read_text()
    )
    assert "=" not in (folder / "a.csv").read_text()
    assert name in cli("solve a.yaml", text=True)


@pytest.mark.parametrize(
    "text",
    [
        "0.812 0.868 0.918 1\n0.762 # 0.660 -1\n0.705 0.655 0.611 0.388",
        "0.81 0.87 0.92 +1\n0.76 0.66 −1\n0.71 0.66 0.61 0.39",
        "Homework 2;;;\n\n0,81;0,87;0,92;1\n0,76;;0,66;-1\n0,71;0,66;0,61;0,39\n;;;",
        ",0,1,2,3\n0,0.812,0.868,0.918,1\n1,0.762,,0.66,-1\n2,0.705,0.655,0.611,0.388",
        '"0,8","0,9","0,9",1\n"0,8",,"0,7",-1\n"0,7","0,7","0,6","0,4"',
        "0.81\t0.87\t0.92\n0.76\t\t0.66\n0.71\t0.66\t0.61\t0.39",
        "| a | b | c | d |\n|---|---|---|---|\n| 0.81 | 0.87 | 0.92 | 1 |\n"
        "| 0.76 | X | 0.66 | -1 |\n| 0.71 | 0.66 | 0.61 | 0.39 |",
        "0.81,,0.87,0.92,1\n0.76,,,0.66,-1\n0.71,,0.66,0.61,0.39",
        "→→→G\n↑#↑P\n↑←←←",
        "R R R +1\nU wall U -1\nU L L L",
        "right,right,right,\nup,,up,\nup,left,left,left",
    ],
)
def test_right_answers_as_students_write_them(cli, folder, text):
    (folder / "a.txt").write_text(text, encoding="utf-8")
    assert cli("check classic-4x3 a.txt") == {"correct": True, "wrong_cells": [], "likely_cause": None}


@pytest.mark.parametrize(
    ("mistake", "turn", "sweep", "cause"),
    [
        ("--slip 0.4", np.array, "", "slip doubled"),
        ("--slip 0", np.array, "", "slip ignored"),
        ("--discount 1", np.array, "", "no discount"),
        ("", np.flipud, "", "flipped"),
        ("", np.transpose, "", "transposed"),
        ("--solver vi --iterations 4", np.array, "--sweep 3", "one sweep off"),
        ("--solver gauss-seidel --iterations 3", np.array, "--sweep 3", "in place"),
    ],
)
def test_the_likely_cause_is_named(cli, folder, mistake, turn, sweep, cause):
    table = turn(np.array(cli(f"solve book-grid {mistake}")["values"], float))
    (folder / "a.txt").write_text(
        "\n".join(" ".join(f"{value:.3f}".replace("nan", "#") for value in row) for row in table)
    )
    assert cause in cli(f"check book-grid a.txt {sweep}", status=1)["likely_cause"]


def test_the_other_timing_a_single_slip_and_ties(cli, folder):
    (folder / "a.txt").write_text("0.852 0.908 0.958 0\n0.802 # 0.700 0\n0.745 0.695 0.651 0.428")
    assert "timing" in cli("check classic-4x3 a.txt", status=1)["likely_cause"]
    (folder / "a.txt").write_text("0.812 0.868 0.918 1\n0.762 # 0.660 -1\n0.705 0.665 0.611 0.388")
    assert cli("check classic-4x3 a.txt", status=1) == {"correct": False, "wrong_cells": [[2, 1]], "likely_cause": None}
    assert "0.8 × 0.7053 + 0.2 × 0.6553" in cli("check classic-4x3 a.txt", status=1, text=True)
    for arrows in ("G<<v\n^^vv\n^^>v\n^>>G", "G<<<\n^<<v\n^>vv\n>>>G"):
        (folder / "a.txt").write_text(arrows)
        assert cli("check two-corners a.txt")["correct"]
    (folder / "a.txt").write_text("1 2 3 4\n5 # 6 7\n8 9")
    assert "a.txt:3: this row has 2 cells" in cli("check classic-4x3 a.txt", status=2)
