"""Each shipped level shows what its line claims."""

from dataclasses import replace

import numpy as np
import pytest

from sim import api
from sim.agents.agent import Settings
from sim.agents.table import AGENTS
from sim.edits import line, paint
from sim.episode import Episode
from sim.level import STEPS, Tile
from sim.problem import Grid
from sim.simulation import play_out
from solvers.sampling import stream_of


def route(problem, **options):
    """The cells that the robot passes if every move goes the likeliest way."""
    model, policy = problem.model, api.solve(problem, **options).policy.ravel()
    states = [int(model.start.argmax())]
    while not problem.final[states[-1]] and len(states) < 5000:
        entries = model.entries(states[-1], policy[states[-1]])
        states.append(states[-1] + int(model.offset[entries][model.chance[entries].argmax()]))
    return [problem.level.cell_of(state) for state in states]


def episodes(name, count, agent="pomcp"):
    player = AGENTS[agent](api.load(name), Settings(simulations=2))
    played = [Episode(player.problem, stream_of(), number) for number in range(count)]
    for episode in played:
        play_out(player, episode)
    return played


def beliefs(episode):
    again = Episode(episode.problem, stream_of())
    return [again.belief for move in episode.moves[:-1] if again.follow(move)]


def test_every_level_has_a_line(cli):
    listed = cli("levels")["levels"]
    assert len(listed) >= 15
    assert all(20 < len(each["about"]) < 160 and api.load(each["name"]) for each in listed)


def test_the_classic_robot_goes_the_long_way():
    assert route(api.load("classic-4x3", start=(2, 2)))[1:3] == [(2, 1), (2, 0)]


@pytest.mark.parametrize("name", ["treasure", "office"])
def test_the_robot_keeps_clear_of_the_pit(name):
    problem = api.load(name)
    pit = np.argwhere(problem.level.cells == problem.level.symbols.index("P"))[0]
    assert all(np.abs(pit - cell).sum() > 1 for cell in route(problem))


def test_near_and_far():
    assert route(api.load("near-and-far"))[-1] == (0, 9)
    assert route(api.load("near-and-far", discount=0.7))[-1] == (1, 0)


def test_bridge():
    assert (4, 4) in route(api.load("bridge"))
    assert (0, 4) in route(api.load("bridge", slip=0.1))
    assert (0, 4) in route(api.load("bridge"), risk=0.2)


def test_thin_ice():
    icy = api.load("thin-ice").level
    assert (3, 4) not in route(Grid(icy))
    assert (3, 4) in route(Grid(paint(icy, list(map(tuple, np.argwhere(icy.where("slip")))), Tile())))


def test_on_the_frozen_lake_the_robot_never_aims_at_a_hole():
    problem = api.load("frozen-lake")
    policy = api.solve(problem).policy
    aims = [(r + STEPS[policy[r, c]][0], c + STEPS[policy[r, c]][1]) for r, c in np.argwhere(policy >= 0)]
    assert (
        sum(cell in problem.level and problem.level.symbol_at(cell) == "H" for cell in aims) <= 1
    )  # Between two, it must.


def test_windy_and_cliff():
    windy = route(api.load("windy"))
    assert (len(windy), windy[-2], (0, 9) in windy) == (16, (4, 8), True)
    assert route(api.load("cliff"))[1:-1] == [(2, column) for column in range(12)]


def test_the_maze_has_short_cuts_to_open():
    maze = api.load("large-maze").level
    assert len(route(Grid(paint(maze, line((1, 1), (61, 61)) + line((1, 2), (60, 61)), Tile())))) < 0.7 * len(
        route(Grid(maze))
    )


def test_a_beep_gathers_the_belief():
    heard = [
        (move, belief)
        for each in episodes("beep", 20)
        for move, belief in zip(each.moves, beliefs(each), strict=False)
        if move.reading.symbol
    ]
    assert len(heard) > 10
    assert all(belief[move.target] == pytest.approx(1) for move, belief in heard)


def test_the_robot_reads_the_sign_first():
    assert sum(any(move.target // 11 == 4 for move in each.moves) for each in episodes("t-junction", 20)) == 20


def test_ranges_find_the_robot_sooner_than_walls():
    ranged = episodes("range-finder", 40, "qmdp")
    sure = np.mean([beliefs(each)[2].max() for each in ranged if len(each.moves) > 3])
    walled = Grid(replace(ranged[0].problem.level, sensor=ranged[0].problem.level.sensor._replace(kind="walls")))
    others = [Episode(walled, stream_of(), each.number) for each in ranged if len(each.moves) > 3]
    for episode in others:
        play_out(AGENTS["qmdp"](walled, Settings()), episode)
    assert sure > 0.75 > 0.55 > np.mean([beliefs(each)[2].max() for each in others if len(each.moves) > 3])


def test_warehouse_aisles_look_alike():
    belief = api.filter(api.load("warehouse"), "right:1010 right:1010 right:0000").belief
    assert np.count_nonzero(belief > 0.9 * belief.max()) >= 6
