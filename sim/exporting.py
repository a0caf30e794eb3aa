"""Writing a problem, a scene or an episode to a file whose ending picks the format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from sim.analysis.summary import grid_of
from sim.episode import Episode, Move, describe, narrate
from sim.errors import InputError, unknown
from sim.formats.cassandra_writer import cassandra_text
from sim.formats.level_writer import level_text
from sim.formats.tables import scene_csv, scene_latex, trace_csv
from sim.formats.text import write_whole
from sim.picture.chart import Chart
from sim.picture.figure import Figure
from sim.picture.files import gif, png, svg
from sim.picture.scene import Scene
from sim.problem import Grid, Problem
from sim.reports.report import Progress, Report, silent, strict_json
from sim.reports.solving import named
from solvers.mdp.method import Method
from solvers.mdp.partial import policy_for, textbook_steps
from solvers.mdp.value_iteration import synchronous
from solvers.sampling import stream_of

MODEL_ENDINGS = (".yaml", ".yml", ".mdp", ".pomdp")
EXHIBIT_ENDINGS = (".png", ".svg", ".gif", ".csv", ".tex", ".json")
PLOT_ENDINGS = (".png", ".svg")
MOST_FRAMES = 240
_STILLS: dict[str, Callable[[Figure, str], str | bytes]] = {".svg": svg, ".png": png}


def ending_of(path: Path, known: Sequence[str]) -> str:
    if path.suffix.lower() not in known:
        raise InputError(unknown("ending", path.suffix, known), str(path))
    return path.suffix.lower()


def convert(problem: Problem, path: Path) -> None:
    ending = ending_of(path, MODEL_ENDINGS)
    if ending.endswith("mdp"):
        write_whole(path, cassandra_text(problem, hidden=ending == ".pomdp"))
    else:
        write_whole(path, level_text(grid_of(problem, "writing YAML").level, path.stem))


def write_plot(report: Report, path: Path) -> None:
    """Its charts, or else its board."""
    charts = [block for block in report.blocks if isinstance(block, Chart)]
    scene = next((block for block in report.blocks if isinstance(block, Scene) and not charts), None)
    write_whole(path, _STILLS[ending_of(path, PLOT_ENDINGS)](Figure(report.title, scene, charts), "light"))


@dataclass(frozen=True)
class Exhibit:
    """All that an export can draw on."""

    scene: Scene
    method: Method = synchronous  # whose sweeps a GIF shows
    moves: Sequence[Move] | None = None  # an episode, to export in place of the scene
    policy: bool = False  # whether CSV holds the arrows and not the numbers
    sweeps: int | None = None
    theme: str = "light"

    def figure(self) -> Figure:
        return Figure(
            self.scene.problem.name,
            replace(self.scene, robot=None),
            caption="" if self.sweeps is None else f"after sweep {self.sweeps}",
        )

    def write(self, path: Path, progress: Progress = silent) -> None:
        write_whole(path, self._content(ending_of(path, EXHIBIT_ENDINGS), progress))

    def _content(self, ending: str, progress: Progress) -> str | bytes:
        scene, problem = self.scene, self.scene.problem
        if ending == ".gif":
            return gif(self._frames(progress), self.theme)
        if ending in _STILLS:
            return _STILLS[ending](self.figure(), self.theme)
        if ending == ".tex":
            return scene_latex(scene)
        if ending == ".csv":
            return scene_csv(scene, self.policy) if self.moves is None else trace_csv(problem, self.moves)
        if self.moves is not None:
            return strict_json({"name": problem.name, "moves": [describe(problem, move) for move in self.moves]}) + "\n"
        assert scene.heat is not None
        policy = None if scene.policy is None else named(problem, scene.policy)
        heat = {"belief" if scene.chances else "values": problem.arrange(scene.heat)}
        return strict_json({"name": problem.name, **heat, "policy": policy}) + "\n"

    def _frames(self, progress: Progress) -> Iterator[tuple[Figure, int]]:
        for frame in self._sweep_frames() if self.moves is None else self._episode_frames(self.moves):
            progress(None, f"Drawing {frame[0].caption}")
            yield frame

    def _sweep_frames(self) -> Iterator[tuple[Figure, int]]:
        problem, model = self.scene.problem, self.scene.problem.model
        span = None if self.scene.chances else (min(self.scene.ends[0], 0), max(self.scene.ends[1], 0))
        figure = Figure(
            problem.name, Scene(problem, np.zeros(model.states), span=span), caption="before the first sweep"
        )
        steps = (step for step in textbook_steps(model, self.method, 1e-6) if step.phase != "working")
        due = 0.0
        for number, step in enumerate(islice(steps, 20_000 if self.sweeps is None else self.sweeps), 1):
            last = number == self.sweeps or (
                self.sweeps is None and step.phase == "sweep" and step.change < 1e-4 * model.reward_scale()
            )
            if number >= due or last:  # Every sweep at first, then ever fewer.
                yield figure, 600 if number <= 8 else 200
                policy = policy_for(model, step.values) if step.policy is None else step.policy.copy()
                figure = figure._replace(
                    scene=Scene(problem, step.values.copy(), policy=policy, span=span), caption=f"{step.phase} {number}"
                )
                due = 1.04 * number
            if last:
                break
        yield figure, 2000

    def _episode_frames(self, moves: Sequence[Move]) -> Iterator[tuple[Figure, int]]:
        scene, problem = self.scene, self.scene.problem
        episode = Episode(problem, stream_of(), believes=scene.chances)
        stride = -(-len(moves) // MOST_FRAMES)
        glide = np.linspace(0, 1, 6)[1:] if isinstance(problem, Grid) and len(moves) * 5 <= MOST_FRAMES else np.ones(1)

        def figure(caption: str, origin: int, target: int, share: float) -> Figure:
            heat = episode.belief if scene.chances else scene.heat
            shown = Figure(problem.name, replace(scene, robot=target if share == 1 else None, heat=heat), (), caption)
            if not isinstance(problem, Grid):
                return shown
            here, there = (np.array(problem.level.cell_of(state)) for state in (origin, target))
            return shown._replace(robot=tuple(here + share * (there - here)))

        start = moves[0].origin if moves else episode.state
        yield figure("the start", start, start, 1), 700
        for number, move in enumerate(moves, 1):
            caption = f"Move {number}: {narrate(problem, move)}"
            rest = 1500 if number == len(moves) else 100 + 50 * len(glide)
            for share in glide:
                if share == 1:
                    episode.follow(move)
                if number % stride == 0 or number == len(moves):
                    yield figure(caption, move.origin, move.target, share), rest if share == 1 else 50
