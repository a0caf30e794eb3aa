# After the gridworld of Berkeley's CS188.
name: CS188 book grid
about: Moves are free, but later rewards count for less. Press Reset, then Sweep, and watch value spread one cell at a time.
discount: 0.9
slip: 0.2
map: |
  ...G
  .#.P
  S...
