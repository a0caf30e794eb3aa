"""The window under random input."""

import random

import numpy as np
import pygame
import pytest

from sim.problem import Grid
from solvers.mdp.solve import solve


@pytest.mark.parametrize("seed", range(2))
def test_thousands_of_random_events(open_app, seed):
    app, pick = open_app(size=(1024, 640)), random.Random(seed)
    keys = [*"nrol123456789,.fatb", "space", "up", "left", "escape", "escape", "return", "ctrl+z", "ctrl+y"]
    for _ in range(1500):
        roll = pick.random()
        controls = [each for each in app.driver.ui.controls if each.visible.height]
        controls = [each for each in controls if each.label not in ("Up", "Folder")]
        target = app.driver._find("Board") if roll < 0.3 else None
        box = (target or pick.choice(controls)).visible
        position = app.driver._point(box.at(pick.random(), pick.random()))
        if roll < 0.72:
            button = pick.choice([1, 1, 1, 1, 2, 3])
            pygame.event.post(pygame.Event(pygame.MOUSEBUTTONDOWN, pos=position, button=button))
            pygame.event.post(
                pygame.Event(
                    pygame.MOUSEBUTTONUP,
                    pos=app.driver._point(box.at(1.2 * pick.random(), pick.random())),
                    button=button,
                )
            )
        elif roll < 0.8:
            pygame.event.post(pygame.Event(pygame.MOUSEWHEEL, x=0, y=pick.choice([-2, 3])))
        elif app.driver.ui.typing:
            pygame.event.post(
                pygame.Event(pygame.TEXTINPUT, text=pick.choice(["0", "1", "7", "-3", "0.5", "1/0", "é∞", " "]))
            )
            app.driver.key("return")
        else:
            app.driver.key(pick.choice(keys))
        app.window.frame(pick.choice([0.016, 0.2]))
    app.player.playing, app.view.study = False, None
    app("key escape; key escape; key escape")
    problem = app.session.problem
    cold = solve((Grid(problem.level) if isinstance(problem, Grid) else problem).model)
    np.testing.assert_allclose(app.session.live.current(problem).solution.values, cold.values, atol=2e-6, rtol=0)
