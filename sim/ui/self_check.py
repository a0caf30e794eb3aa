"""What `--headless` does with no script: play, switch mode, paint, and check each result another way."""

import numpy as np

from sim.problem import Grid
from sim.ui.script import Driver
from solvers.arrays import floats
from solvers.mdp.solve import solve


def self_check(driver: Driver) -> str:
    """Returns what went wrong, or nothing. The level ends as it began."""
    session, original = driver.session, driver.session.document.level
    driver.run("press Sees everything\nsettle\nmoves 3")
    faults = [_check_values(driver)]
    if session.problem.has_sensors:
        driver.run("press Sensors only\npress Restart\nsettle")
        for _ in range(3):
            driver.run("moves 1")
            faults.append(_check_belief(driver))
    if original:
        targets = {tile.teleport for tile in original.used.values()}
        states = np.flatnonzero(original.where("standable") & ~original.where("start"))[:999]
        plain = [cell for cell in map(original.cell_of, states) if cell not in targets]
        if len(plain) > 1:
            row, column = plain[len(plain) // 2]
            driver.run(f"press Wall\nclick {row} {column}\nsettle")
            painted = isinstance(session.problem, Grid) and session.problem.level.tile_at((row, column)).wall
            faults += ["" if painted else "the wall was not painted", _check_values(driver)]
            driver.run("moves 1\npress Undo\npress Inspect\nsettle")
            faults.append("" if session.document.level is original else "undo did not restore the level")
    driver.run("press Sees everything\nsettle")
    return "; ".join(filter(None, [*faults, _check_values(driver)]))


def _check_values(driver: Driver) -> str:
    problem = driver.session.problem
    solved = driver.session.live.current(driver.session.problem)
    if solved is None or solved.solution.shortfall:
        return "the level was not solved"
    values, cold = solved.solution.values, solve(problem.model)
    if not np.allclose(values, cold.values, rtol=0, atol=solved.solution.error_bound + cold.error_bound + 1e-12):
        return "the window's values differ from a cold solve"
    outcomes = problem.model.following(solved.solution.policy).outcomes()
    finite = np.isfinite(values)
    ahead = np.bincount(outcomes.row, outcomes.chance * np.where(finite, values, 0)[outcomes.target], len(values))
    summed = problem.model.following(solved.solution.policy).best_rewards() + problem.model.discount * ahead
    earned = np.allclose(summed[finite], values[finite], rtol=1e-12, atol=1e-5)
    return "" if earned else "the arrows do not earn the values"


def _check_belief(driver: Driver) -> str:
    episode = driver.session.player.episode
    if episode is None or episode.belief is None:
        return "there is no belief"
    if episode.ending:
        return ""
    belief, move, problem = episode.problem.model.start, episode.moves[-1], episode.problem
    for move in episode.moves:
        assert move.reading is not None
        outcomes = problem.model.following(np.full(len(belief), move.aim, np.int32)).outcomes()
        belief = (
            floats(np.bincount(outcomes.target, belief[outcomes.row] * outcomes.chance, len(belief))) * ~problem.final
        )
        belief = belief * problem.sensing.likelihood(move.aim, move.reading, belief)[0]
        belief /= belief.sum()
    right = np.allclose(belief, episode.belief, atol=1e-9) and belief[move.target] > 0
    return "" if right else "the belief is not what Bayes' rule gives"
