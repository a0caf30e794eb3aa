"""Beliefs, and offline methods for a robot that has only its sensors."""
