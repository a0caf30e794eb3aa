name: Near and far
about: A small reward is near and a large one is far. Lower the discount to 0.7 and the robot settles for the small one.
discount: 0.9
slip: 0.1
tiles:
  g: {reward: 1, terminal: true}
  G: {reward: 10}
map: |
  ....#....G
  g.S.#.##..
  ....#.#...
  ......#...
