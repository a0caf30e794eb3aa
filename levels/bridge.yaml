name: Bridge
about: The bridge is short, and a slip there is fatal. Raise the slip to 0.1, or make the robot timid, and it walks round.
discount: 1
step_reward: -0.5
slip: 0.04
tiles:
  G: {reward: 10}
  P: {reward: -10}
map: |
  .........
  .#######.
  .#######.
  .#PPPPP#.
  S.......G
  ##PPPPP##
