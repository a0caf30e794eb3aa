"""Published tables, and answers worked out apart from this program."""

import numpy as np
import pytest
from pytest import approx

from solvers.mdp.methods import METHODS

CLASSIC = [[0.8116, 0.8678, 0.9178, 1], [0.7616, None, 0.6603, -1], [0.7053, 0.6553, 0.6114, 0.3879]]


def close(table, expected, tolerance):
    np.testing.assert_allclose(np.array(table, float), np.array(expected, float), atol=tolerance, rtol=0)


@pytest.mark.parametrize("solver", METHODS)
def test_classic_table(cli, solver):
    found = cli(f"solve classic-4x3 --solver {solver}")
    close(found["values"], CLASSIC, 5e-5)
    assert found["error_bound"] <= 1e-6
    assert found["policy"] == [
        ["right", "right", "right", None],
        ["up", None, "up", None],
        ["up", "left", "left", "left"],
    ]


@pytest.mark.parametrize(
    ("command", "start"),
    [
        ("book-grid", 0.490684),
        ("office", 1.440069),
        ("treasure", 0.512487),
        ("windy", -15),
        ("cliff", -13),
        ("frozen-lake", 14 / 17),
        ("frozen-lake --horizon 100", 0.744190),
        ("frozen-lake --discount 0.99", 0.542026),
        ("twin-rooms", 0.776416),
        ("t-maze --solver vi --horizon 2", 3.8),
        ("t-maze --solver pi", 3.8),
    ],
)
def test_start_values(cli, command, start):
    assert cli(f"solve {command}")["start_value"] == approx(start, abs=1.5e-6)


def test_rewards_on_entering(cli, folder):
    (folder / "a.yaml").write_text(
        "discount: 1\nstep_reward: -0.04\nslip: 0.2\nrewards_on: enter\nmap: [...G, '.#.P', S...]"
    )
    assert cli("solve a.yaml")["start_value"] == approx(0.745308, abs=1.5e-6)


def test_third_sweep_of_the_book_grid(cli):
    found = cli("solve book-grid --solver vi --iterations 3")
    close(found["values"], [[0, 0.5184, 0.7848, 1], [0, None, 0.4284, -1], [0, 0, 0, 0]], 1e-12)
    assert found["iterations"] == 3
    assert found["error_bound"] >= cli("solve book-grid")["values"][0][0]


def test_sutton_and_barto(cli):
    close(cli("solve teleporters")["values"][0], [21.9775, 24.4194, 21.9775, 19.4194, 17.4775], 5e-5)
    close(cli("solve teleporters --policy random")["values"][0], [3.3, 8.8, 4.4, 5.3, 1.5], 0.05)
    wandering = [[0, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, 0]]
    close(cli("solve two-corners --policy random")["values"], wandering, 1e-6)


@pytest.mark.parametrize("solver", METHODS)
def test_models_without_a_map(cli, solver):
    close(cli(f"solve machine --solver {solver}")["values"], [35.05, 29.54], 0.005)
    close(cli(f"solve chain --solver {solver}")["values"], [9, 10, 0], 1e-6)


def test_classic_outcomes_and_thresholds(cli):
    found = cli("analyze classic-4x3 --thresholds")
    assert found["endings"] == approx({"G": 0.986301, "P": 0.013699, "never": 0}, abs=1e-6)
    assert found["expected_moves"] == approx(6.682363, abs=1e-6)
    assert found["thresholds"] == approx(
        [-1.6497, -1.5643, -0.7311, -0.4526, -0.0850, -0.0448, -0.0274, -0.0221], abs=5e-5
    )


def test_tiger(cli):
    for history, left in [
        ("hear-left", 0.85),
        ("hear-left listen:hear-left", 0.9698),
        ("hear-left open-left:hear-left", 0.5),
    ]:
        assert cli(f"filter tiger --history 'listen:{history}'")["belief"][0] == approx(left, abs=5e-5)
    two = cli("solve tiger --horizon 2")
    endless = cli("solve tiger --solver exact")
    assert (two["vectors"], two["lower"], two["upper"]) == (5, approx(-1.95), approx(-1.95))
    assert (endless["vectors"], endless["lower"]) == (9, approx(19.371368, abs=1e-6))


def test_tiger_listens_between_one_and_nine_tenths(cli, folder):
    cli("solve tiger --horizon 1 --output one.alpha")
    blocks = [block.split() for block in (folder / "one.alpha").read_text().strip().split("\n\n")]
    for left, action in [(0.09, "1"), (0.11, "0"), (0.89, "0"), (0.91, "2")]:
        assert max(blocks, key=lambda block: left * float(block[1]) + (1 - left) * float(block[2]))[0] == action


def test_t_maze(cli):
    assert cli("solve t-maze --horizon 2")["lower"] == approx(3.0)
    assert cli("solve t-maze")["upper"] == approx(3.0, abs=1e-3)
    assert cli("solve t-maze --solver qmdp")["lower"] == approx(-0.2, abs=1e-5)


def test_twin_rooms_with_sensors_only(cli):
    assert cli("simulate twin-rooms --agent qmdp --episodes 2000")["mean"] == approx(-0.68, abs=0.1)


def test_gaussian_process(cli):
    found = cli("tune --data '0:1.8 1:0.7 2:1.5 4:2' --length 0.7 --noise 0.01 --at 3 --minimise")
    assert [found["mean"], found["deviation"], found["expected_improvement"]] == approx(
        [1.2819, 0.8553, 0.1263], abs=5e-5
    )
