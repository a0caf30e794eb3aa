name: Thin ice
about: The straight way crosses ice between holes, so the robot walks round it. Erase the ice and it goes straight.
discount: 0.99
step_reward: -0.03
slip: 0.02
tiles:
  i: {slip: 0.6, label: ice}
  P: {label: hole}
map: |
  .........
  ..iiiii..
  ..iPiPi..
  S.iiiii.G
  ..iPiPi..
  ..iiiii..
  .........
