"""Levels and other formats, the world's rules, episodes, agents and commands."""
