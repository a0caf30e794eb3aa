"""Choosing what the board shows."""

from collections.abc import Callable
from dataclasses import replace
from typing import cast

import numpy as np

from sim.loading import lacks_goal
from sim.picture.scene import Scene
from sim.ui.state.live import same_states
from sim.ui.state.session import STAGES, Session
from solvers.arrays import Floats
from solvers.mdp.bellman import q_values

_LANDED = 0.6  # The share of a glide after which the robot has sensed its new cell.


class Scenes:
    """Hands out the same scene for as long as nothing in it changes, so that its drawing can be kept too."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[tuple[object, ...], object]] = {}

    def _keep[Made](self, name: str, parts: tuple[object, ...], make: Callable[[], Made]) -> Made:
        old = self._kept.get(name)
        if not old or not all(
            a is b or (isinstance(a, int | str | tuple) and a == b) for a, b in zip(old[0], parts, strict=True)
        ):
            old = self._kept[name] = (parts, make())
        return cast(Made, old[1])

    def main(self, session: Session) -> Scene:
        scene = self._belief(session) if session.hidden else self._values(session)
        view, player = session.view, session.player
        robot = player.episode.state if player.episode and session.robot_shown else None
        scene = replace(scene, policy=scene.policy if view.arrows else None, numbers=view.numbers, robot=robot)
        return self._keep("main", tuple(vars(scene).values()), lambda: scene)

    def particles(self, session: Session) -> Scene | None:
        cloud, main = session.player.cloud, self.main(session)
        if not (cloud and session.hidden and session.view.particles):
            return None
        return self._keep(
            "particles",
            (cloud.particles, main),
            lambda: replace(main, heat=cloud.belief(), meaning="particles", chances=True),
        )

    def _belief(self, session: Session) -> Scene:
        problem, episode, glide = session.problem, session.player.episode, session.player.glide
        if episode is None or episode.belief is None or not same_states(episode.problem, problem):
            return Scene(problem)
        stage = STAGES.index(session.view.stage)
        if episode.update is None or stage == 3:
            return Scene(
                problem,
                glide.before if glide and glide.share < _LANDED and glide.before is not None else episode.belief,
                "belief",
                True,
            )
        return Scene(
            problem,
            episode.update[:3][stage],
            ("belief before", "belief after moving", "likelihood")[stage],
            chances=stage < 2 or not problem.sensing.beams,
        )

    def _values(self, session: Session) -> Scene:
        problem = session.problem
        solved = session.solved
        layer = session.view.layer
        timeline = session.timeline
        frame = timeline.frame if timeline.position is not None else None
        rough = session.live.rough
        if lacks_goal(problem):
            return Scene(problem)
        if rough and not frame and same_states(rough[0], problem):
            ends = self._keep("rough", (solved and solved.solution, rough[1]), lambda: _settled_span(session, rough[1]))
            return Scene(problem, rough[1], span=ends)
        if solved is None:
            return Scene(problem)
        values, policy, meaning = solved.solution.values, session.policy, "value"
        if frame:
            values, meaning = frame.values, timeline.watched.meaning
        if layer == "Q-values" and session.live.warm:
            return Scene(
                problem,
                values,
                "Q-value",
                policy=policy,
                q=self._keep("q", (values,), lambda: q_values(solved.problem.model, values)),
            )
        if layer == "Time spent":
            return Scene(
                problem, session.live.visits(solved), "visits under the best policy", policy=solved.solution.policy
            )
        if layer == "Last change":
            return Scene(problem, frame.moved if frame else solved.moved, "change", policy=policy)
        return Scene(problem, values, meaning, policy=policy)


def _settled_span(session: Session, values: Floats) -> tuple[float, float]:
    """Values that no news has reached yet are far too low to set the scale by."""
    if session.solved:
        return Scene(session.solved.problem, session.solved.solution.values).ends
    sample = values[:: len(values) // 20_000 | 1]
    sample = sample[np.isfinite(sample) & (sample > sample.min(where=np.isfinite(sample), initial=0)) & (sample != 0)]
    return (float(np.quantile(sample, 0.2)), float(sample.max())) if len(sample) else (0.0, 1.0)
