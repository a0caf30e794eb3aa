# After Sutton and Barto, Reinforcement Learning, example 6.5.
name: Windy
about: The wind blows the robot past the goal, so it rounds the far corner and comes back from below. It takes 15 moves.
discount: 1
step_reward: -1
rewards_on: enter
tiles:
  a: {wind: {up: 1}}
  b: {wind: {up: 2}}
  G: {reward: -1}
map: |
  ...aaabba.
  ...aaabba.
  ...aaabba.
  S..aaabGa.
  ...aaabba.
  ...aaabba.
  ...aaabba.
