# After Sutton and Barto, Reinforcement Learning, figure 4.1.
name: Two corners
about: A value counts the moves to the nearer corner. Watch the method Random policy to see how much longer wandering takes.
discount: 1
step_reward: -1
tiles:
  G: {reward: 0}
map: |
  G...
  ....
  ....
  ...G
