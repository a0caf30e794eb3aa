name: Corridor with a beep
about: The robot is blind, and the doors are all alike. With sensors only, watch one beep gather its belief into one cell.
discount: 0.98
step_reward: -0.02
slip: {stay: 0.2}
sensor: {kind: none}
tiles:
  b: {signal: {beep: 0.9}, start: true}
map: |
  #P#P#P#G#P#P#
  SSSSSbSSSSSSS
