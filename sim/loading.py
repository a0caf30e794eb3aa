"""From whatever a user calls LEVEL to a problem."""

from dataclasses import dataclass, replace
from pathlib import Path

from sim.edits import relocate
from sim.errors import InputError, unknown
from sim.formats.cassandra_reader import parse_cassandra
from sim.formats.gym_reader import from_gym
from sim.formats.level_reader import parse_level
from sim.formats.moving_ai import parse_map, parse_scenario
from sim.formats.nodes import compose
from sim.formats.ros import is_ros_map, parse_ros
from sim.formats.text import read_text, reading
from sim.level import Cell, Level, Slip
from sim.library import is_shipped, locate, shipped
from sim.problem import Grid, Problem, Table


@dataclass(frozen=True)
class Overrides:
    discount: float | None = None
    slip: float | None = None
    step_reward: float | None = None
    sensor_error: float | None = None
    start: Cell | None = None
    goal: Cell | None = None
    lost: bool = False
    scen: Path | None = None
    scenario: int = 1
    cell_size: float | None = None
    max_steps: int | None = None


def load(name: str, overrides: Overrides | None = None, needs_goal: bool = True) -> Problem:
    overrides = overrides or Overrides()
    with reading(name):
        problem = from_gym(name[4:]) if name.startswith("gym:") else _read(path_of(name), overrides)
        problem = adjust(problem, overrides)
        if needs_goal and lacks_goal(problem):
            raise InputError("this map has no goal yet; give one with --goal ROW,COLUMN")
        if isinstance(problem, Grid) and any(tile.restart for tile in problem.level.used.values()):
            _ = problem.dynamics  # It may be over a limit, which is an error in this file.
        return problem


def path_of(name: str) -> Path:
    if path := locate(name):
        return path
    raise InputError("there is no such file" if Path(name).suffix or "/" in name else unknown("level", name, shipped()))


def lacks_goal(problem: Problem) -> bool:
    """Whether this is an imported map that no exit has been put on yet."""
    return (
        isinstance(problem, Grid)
        and problem.level.imported
        and not any(tile.terminal for tile in problem.level.used.values())
    )


def _read(path: Path, overrides: Overrides) -> Problem:
    text, ending = read_text(path), path.suffix.lower()
    root = None if ending in (".pomdp", ".mdp", ".map", ".scen") else compose(text)
    ros = root is not None and is_ros_map(root)
    if overrides.cell_size and not ros:
        raise InputError("--cell-size applies only to a ROS map")
    if ending in (".pomdp", ".mdp"):
        return parse_cassandra(text, path.stem.capitalize() if is_shipped(path) else path.stem)
    if ending == ".scen":
        beside = path.with_name(parse_scenario(text, overrides.scenario).map_name or "?")
        with reading(beside):
            level = parse_map(read_text(beside), beside.stem)
        return Grid(_with_scenario(level, path, overrides.scenario))
    if root is None:
        return Grid(parse_map(text, path.stem))
    return Grid(parse_ros(root, path, overrides.cell_size) if ros else parse_level(text, path.stem, root))


def _with_scenario(level: Level, path: Path, number: int) -> Level:
    with reading(path):
        scenario = parse_scenario(read_text(path), number)
    with reading(path, scenario.line):
        return relocate(level, *scenario.scaled_to(level.shape))


def adjust(problem: Problem, overrides: Overrides) -> Problem:
    if overrides.discount is not None:
        problem = problem.with_discount(overrides.discount)
    if isinstance(problem, Table):
        problem = replace(problem, max_steps=overrides.max_steps or problem.max_steps)
        for option in ("slip", "step_reward", "sensor_error", "start", "goal", "scen"):
            if getattr(overrides, option) is not None:
                raise InputError(f"--{option.replace('_', '-')} applies only to a grid")
        return replace(problem, given=problem.model._replace(start=problem.anywhere())) if overrides.lost else problem

    assert isinstance(problem, Grid)
    level = replace(problem.level, max_steps=overrides.max_steps) if overrides.max_steps else problem.level
    if overrides.slip is not None:
        level = replace(level, slip=Slip.sideways(overrides.slip))
    if overrides.step_reward is not None:
        level = replace(level, step_reward=overrides.step_reward)
    if overrides.sensor_error is not None:
        level = replace(level, sensor=level.sensor.blurred(overrides.sensor_error))
    if overrides.scen:
        level = _with_scenario(level, overrides.scen, overrides.scenario)
    if overrides.start or overrides.goal:
        level = relocate(level, overrides.start, overrides.goal)
    return Grid(level, problem.lost or overrides.lost)
