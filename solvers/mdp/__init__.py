"""Methods for a robot that sees where it is."""
