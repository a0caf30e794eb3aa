"""Drawing boards and charts on any canvas. The window and the exported files share this code."""
