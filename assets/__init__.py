"""Themes and colour scales."""
