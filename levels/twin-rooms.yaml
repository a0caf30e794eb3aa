name: Twin rooms
about: The rooms look alike and their exits are swapped. With sensors only, watch the robot walk away to learn which it is in.
discount: 0.98
step_reward: -0.02
slip: 0.2
sensor: {kind: walls, error: 0.15}
tiles:
  P: {reward: -3}
map: |
  G...P#P...G
  .....#.....
  .....#.....
  ##.#####.##
  ##.#####.##
  ##.......##
  #####.#####
