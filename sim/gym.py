"""Any level as a Gymnasium environment. Importing this module registers them.

gymnasium.make("sim.gym:slipgrid/classic-4x3-v0")
gymnasium.make("sim.gym:slipgrid/Level-v0", level="mine.yaml", sensors=True)
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sim.episode import Episode, Move
from sim.library import shipped
from sim.loading import Overrides, load
from sim.picture.figure import Figure
from sim.picture.files import image
from sim.picture.scene import Scene
from sim.problem import STEP_LIMIT, Grid, Problem
from solvers.sampling import stream_of

_FARTHEST = 1e9


class LevelEnv(gymnasium.Env[Any, Any]):
    """The observation is the state's number or, with `sensors`, the reading's; one extra number stands for none."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012 - Gymnasium asks for this form

    def __init__(
        self,
        level: str | Problem = "classic-4x3",
        sensors: bool = False,
        render_mode: str | None = None,
        **overrides: Any,
    ) -> None:
        self.problem = problem = level if isinstance(level, Problem) else load(str(level), Overrides(**overrides))
        self.sensors, self.render_mode = sensors, render_mode
        self.action_space = spaces.Discrete(len(problem.actions))
        self.observation_space = spaces.Discrete(len(problem.sensing.names) + 1 if sensors else problem.model.states)
        if sensors and problem.sensing.beams:
            ranges = spaces.Box(-_FARTHEST, _FARTHEST, (problem.sensing.beams,), np.float64)
            self.observation_space = spaces.Tuple((self.observation_space, ranges))
        self._episode: Episode | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode = Episode(self.problem, stream_of(int(self.np_random.integers(2**62))), believes=self.sensors)
        return self._observe(self._episode, None)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episode, model = self._episode, self.problem.model
        if episode is None:
            raise gymnasium.error.ResetNeeded("call reset() before step()")
        if not 0 <= action < model.actions:
            raise ValueError(f"the action must be from 0 to {model.actions - 1}, not {action}")
        move = None if self.problem.final[episode.state] else episode.step(int(action))
        ended = bool(self.problem.final[episode.state])
        # An exit's own reward falls due one step later, but Gymnasium's episode ends here.
        reward = move.reward + ended * model.discount * model.reward[model.reward_row[move.target], 0] if move else 0
        observation, info = self._observe(episode, move)
        return observation, float(reward), ended, episode.ending == STEP_LIMIT, info

    def render(self) -> NDArray[np.uint8] | None:
        episode, problem = self._episode, self.problem
        if self.render_mode != "rgb_array" or episode is None:
            return None
        scene = Scene(problem, episode.belief, "belief", True, robot=episode.state)
        figure = Figure(
            problem.name, scene, robot=problem.level.cell_of(episode.state) if isinstance(problem, Grid) else None
        )
        return np.array(image(figure))

    def _observe(self, episode: Episode, move: Move | None) -> tuple[Any, dict[str, Any]]:
        if not self.sensors:
            return episode.state, {}
        sensing, reading = self.problem.sensing, move.reading if move else None
        symbol = reading.symbol if reading else len(sensing.names)
        measured = np.array(reading.measured) if reading else np.zeros(sensing.beams)
        return (symbol, measured) if sensing.beams else symbol, {"belief": np.array(episode.belief)}


def _register() -> None:
    gymnasium.register("slipgrid/Level-v0", "sim.gym:LevelEnv")
    for name, path in shipped().items():
        gymnasium.register(f"slipgrid/{name}-v0", "sim.gym:LevelEnv", kwargs={"level": str(path)})
        if path.suffix != ".mdp":
            gymnasium.register(
                f"slipgrid/{name}-sensors-v0", "sim.gym:LevelEnv", kwargs={"level": str(path), "sensors": True}
            )


_register()
