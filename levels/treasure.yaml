name: Treasure
about: A reward is paid on entering a cell, so exits are worth 0. Next to the pit, the robot never risks a slip into it.
discount: 0.9
rewards_on: enter
slip: 0.2
map: |
  S...
  ....
  ....
  .P.G
