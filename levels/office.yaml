name: Office
about: Every move costs 1. The robot skirts the stairwell along the walls, where a slip does no harm.
discount: 0.9
step_reward: -1
rewards_on: enter
slip: 0.2
tiles:
  G: {reward: 20, label: charger}
  P: {reward: -20, label: stairwell}
map: |
  ....G
  .....
  ..P..
  .....
  S....
