name: Range finder
about: Four noisy distances say far more than four wall bits. With sensors only, the robot finds itself within a few moves.
discount: 0.98
step_reward: -0.03
slip: 0.2
sensor: {kind: range, noise: 0.7}
map: |
  .....#.....G
  .##..#..P...
  .#..........
  ....##..##..
  .P...#...#..
  .....#......
