# After Russell and Norvig, Artificial Intelligence: A Modern Approach, 3rd edition.
name: Classic 4×3
about: Why the long way round from the bottom row? Click a cell for its sums, or paint a wall and watch the arrows turn.
discount: 1
step_reward: -0.04
slip: 0.2
tiles:
  G: {label: charger}
  P: {label: pit}
map: |
  ...G
  .#.P
  S...
