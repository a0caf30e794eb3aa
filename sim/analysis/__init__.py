"""Analyses that need a level or an agent, and not only a model."""
