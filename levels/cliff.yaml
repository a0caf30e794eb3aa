# After Sutton and Barto, Reinforcement Learning, example 6.6.
name: Cliff walk
about: The best path hugs the edge. Q-learning learns it; SARSA, which allows for its own random moves, keeps away.
discount: 1
step_reward: -1
rewards_on: enter
tiles:
  C: {reward: -100, restart: true, label: cliff}
  G: {reward: -1}
map: |
  ............
  ............
  ............
  SCCCCCCCCCCG
