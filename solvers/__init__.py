"""Models as arrays, and one algorithm per module. Nothing here knows a file, a window or a command line."""
