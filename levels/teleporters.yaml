# After Sutton and Barto, Reinforcement Learning, figure 3.5.
name: Teleporters
about: There is no exit. A pays 10 and B pays 5, yet A is worth only 24.4, because it throws the robot far away.
discount: 0.9
rewards_on: enter
bump_reward: -1
tiles:
  A: {reward: 10, teleport: [4, 1]}
  B: {reward: 5, teleport: [2, 3]}
map: |
  .A.B.
  .....
  .....
  .....
  .....
