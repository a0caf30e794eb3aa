"""Agents: whatever chooses the robot’s next move."""
