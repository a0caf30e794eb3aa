"""What the window knows and does. Nothing here draws, or reads an event."""
