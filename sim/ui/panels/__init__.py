"""The parts of the window. Each is a function of the widgets, the session and a box."""
