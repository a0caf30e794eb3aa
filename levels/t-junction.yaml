name: T-maze
about: Which arm holds the goal? A sign at the foot of the stem tells. With sensors only, the robot goes to read it first.
discount: 0.98
step_reward: -0.02
slip: 0.1
sensor: {kind: walls, error: 0.05}
# Two copies of one maze stand for the two ways that the world can be.
tiles:
  l: {signal: {left: 0.9, right: 0.1}, label: sign}
  r: {signal: {left: 0.1, right: 0.9}, label: sign}
  P: {reward: -2}
map: |
  G...P#P...G
  ##S#####S##
  ##.#####.##
  ##.#####.##
  ##l#####r##
