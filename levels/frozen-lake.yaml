# After Gymnasium's FrozenLake-v1.
name: Frozen lake
about: Two moves in three go sideways, so the robot aims away from holes and lets slips carry it to the goal.
discount: 1
rewards_on: enter
slip: 2/3
max_steps: 100
tiles:
  H: {reward: 0, terminal: true, label: hole}
map: |
  S...
  .H.H
  ...H
  H..G
