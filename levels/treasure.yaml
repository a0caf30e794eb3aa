name: Treasure
about: A reward is paid on entering a cell, so exits are worth 0. The robot keeps a cell between itself and the pit.
discount: 0.9
rewards_on: enter
slip: 0.2
map: |
  S...
  ....
  ....
  .P.G
