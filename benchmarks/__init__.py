"""Measurements of speed, memory and play. Run each as `python -m benchmarks.NAME`."""
