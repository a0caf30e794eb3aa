name: Buy the robot a sensor?
chance:
  floor:
    values: [dry, icy]
    table: [0.7, 0.3]
  reading:
    given: [sensor, floor]
    values: [grip, slide]
    table:
      none: {dry: [0.5, 0.5], icy: [0.5, 0.5]}
      cheap: {dry: [0.8, 0.2], icy: [0.25, 0.75]}
      good: {dry: [0.98, 0.02], icy: [0.03, 0.97]}
  crossing:
    given: [route, floor]
    values: [arrives, falls]
    table:
      bridge: {dry: [0.97, 0.03], icy: [0.4, 0.6]}
      round: {dry: [1, 0], icy: [1, 0]}
decisions:
  sensor: {values: [none, cheap, good]}
  route: {values: [bridge, round], knows: [reading]}
utilities:
  price:
    given: [sensor]
    table: {none: 0, cheap: -0.5, good: -2}
  time:
    given: [route]
    table: {bridge: -4, round: -8}
  delivery:
    given: [crossing]
    table: {arrives: 10, falls: -10}
