"""Cold solves to a proven 1e-6, beside Storm, QuantEcon and mdpsolver. Needs the `benchmark` dependency group."""

import multiprocessing
from functools import partial

import numpy as np

from benchmarks import families, peers
from benchmarks.common import PUBLIC, header, row, wanted
from sim.edits import relocate
from sim.loading import Overrides, load
from sim.problem import Grid
from solvers.mdp.methods import METHODS
from solvers.mdp.solve import solve

PATIENT = {"discount": 0.999, "step_reward": -0.0005}
COUNTING = {"discount": 1, "step_reward": -1}
MOST_SECONDS = 25


def public_map(name, **settings):
    """With the goal on the open cell nearest the far corner."""
    level = load(str(PUBLIC / "maps" / name), Overrides(**settings), needs_goal=False).level
    cells = np.argwhere(level.where("standable"))
    return relocate(level, goal=tuple(cells[cells.sum(axis=1).argmax()]))


LEVELS = {
    "open 256², γ 0.99": partial(families.open_field, 256),
    "clutter 256², γ 0.99": partial(families.clutter, 256),
    "clutter 256², γ 0.999": partial(families.clutter, 256, **PATIENT),
    "maze 256², γ 0.999": partial(families.maze, 256, **PATIENT),
    "clutter 256², γ 1": partial(families.clutter, 256, **COUNTING),
    "maze 256², γ 1": partial(families.maze, 256, **COUNTING),
    "ice, wind, teleports 256², γ 0.99": partial(families.weather, 256),
    "ice, wind, teleports 256², γ 1": partial(families.weather, 256, **COUNTING),
    "open 1024², γ 0.99": partial(families.open_field, 1024),
    "clutter 1024², γ 0.999": partial(families.clutter, 1024, **PATIENT),
    "maze 1024², γ 0.999": partial(families.maze, 1024, **PATIENT),
}
if (PUBLIC / "maps").is_dir():
    LEVELS["Berlin_1_256, γ 0.999"] = partial(public_map, "Berlin_1_256.map", discount=0.999, step_reward=-0.001)
    for file in sorted((PUBLIC / "maps").glob("*.[my]a*[pl]")):
        LEVELS[f"{file.stem}, γ 1"] = partial(public_map, file.name)


def _serve(pipe, peer, arguments):
    peers.started = lambda: pipe.send(None)
    pipe.send(
        min((peer(*arguments) for _ in range(3 if arguments[0].shape[1] < 20_000 else 1)), key=lambda result: result[1])
    )


def race(peer, limit, *arguments):
    """In a process of its own, which is stopped once it has solved for `limit` seconds."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_serve, args=(theirs, peer, arguments))
    process.start()
    theirs.close()
    result = ours.recv()
    while result is None and ours.poll(limit):
        result = ours.recv()
    process.kill()
    return result or (None, limit)


def main():
    header("level", "slipgrid, s", "Storm", "QuantEcon", "mdpsolver", "× the fastest", "largest difference")
    ratios = []
    for name, make in LEVELS.items():
        if not wanted(name):
            continue
        level = make()
        model = Grid(level).model
        ours = sorted((solve(model) for _ in range(5)), key=lambda solution: solution.seconds)[2]
        assert ours.error_bound <= 1e-6
        # The peers are spared the walls, and the cells that can reach no exit.
        states = np.flatnonzero(~level.where("wall").ravel() & np.isfinite(ours.values))
        matrix, rewards = peers.rows_of(model, np.flatnonzero(~level.where("wall").ravel()))
        kept = np.append(np.isfinite(ours.values[~level.where("wall").ravel()]), True)
        matrix, rewards = peers.without(matrix, rewards, kept)
        horizon = 1 / (1 - model.discount) if model.discount < 1 else np.ptp(ours.values[states]) / -level.step_reward
        results = [race(peers.storm, MOST_SECONDS, matrix, rewards, model.discount, horizon)]
        for peer in (peers.quantecon, peers.mdpsolver) if model.discount < 1 else ():
            results.append(
                race(
                    peer,
                    min(max(1.2 * min(seconds for _, seconds in results), 1), MOST_SECONDS),
                    matrix,
                    rewards,
                    model.discount,
                )
            )
        gaps = [np.abs(values[:-1] - ours.values[states]).max() for values, _ in results if values is not None]
        assert all(gap < 1e-5 for gap in gaps), gaps
        ratios.append(min(seconds for _, seconds in results) / ours.seconds)
        times = [f"over {seconds:.2g}" if values is None else seconds for values, seconds in results] + ["–"] * (
            3 - len(results)
        )
        row(name, ours.seconds, *times, "over " * (not gaps) + f"{ratios[-1]:.1f}", f"{max(gaps):.0e}" if gaps else "–")
    if ratios:
        print(f"\nLeast {min(ratios):.1f}×, geometric mean {np.exp(np.log(ratios).mean()):.1f}×.")

    if wanted("policy iteration"):
        level = families.clutter(256)
        model = Grid(level).model
        ours = min(solve(model, METHODS["pi"].method).seconds for _ in range(3))
        theirs = race(
            peers.quantecon,
            600,
            *peers.rows_of(model, np.flatnonzero(~level.where("wall").ravel())),
            0.99,
            "policy_iteration",
            30,
        )[1]
        print(
            f"Policy iteration on clutter 256²: {ours:.3g} s; "
            f"QuantEcon's 30 rounds {theirs:.3g} s; {theirs / ours:.0f}×."
        )


if __name__ == "__main__":
    main()
