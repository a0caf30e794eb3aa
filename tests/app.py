"""The window, driven by script for a test."""

import pygame

from sim.agents.agent import Settings
from sim.ui.launch import snapshot
from sim.ui.script import Driver
from sim.ui.state.document import Document
from sim.ui.state.session import Session
from sim.ui.window import Window


class App:
    def __init__(self, name, size, recovery):
        self.session = Session(Document.open(name), Settings(simulations=20))
        self.session.player.playing = False
        self.window = Window(self.session, size, recovery_folder=recovery)
        self.driver = Driver(self.window)
        self.player = self.session.player
        self.view = self.session.view
        self.driver.settle()

    def __call__(self, script=""):
        """Steps are split by `;`."""
        self.driver.run(script.replace("; ", "\n") + "\nsettle")
        return snapshot(self.driver)

    @property
    def level(self):
        return self.session.document.level

    def pixels(self):
        return pygame.image.tobytes(self.window.window.get_surface(), "RGB")
