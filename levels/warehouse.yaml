name: Warehouse
about: Every aisle looks like the next. With sensors only, the belief splits into look-alikes until an outer wall settles it.
discount: 1
step_reward: -1
slip: 0.2
sensor: {kind: walls, error: 0.1}
tiles:
  G: {reward: 0, label: parcel}
map: |
  .........................
  .#####.#####.#####.#####.
  .#####.#####.#####.#####.
  .........................
  .#####.#####.#####.#####.
  .#####.#####.#####.#####.
  ...............G.........
  .#####.#####.#####.#####.
  .#####.#####.#####.#####.
  .........................
  .#####.#####.#####.#####.
  .#####.#####.#####.#####.
  .........................
