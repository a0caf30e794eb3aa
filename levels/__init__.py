"""The shipped levels, in the order of a course."""

COURSE = (
    "classic-4x3.yaml",
    "book-grid.yaml",
    "treasure.yaml",
    "office.yaml",
    "near-and-far.yaml",
    "bridge.yaml",
    "thin-ice.yaml",
    "frozen-lake.yaml",
    "two-corners.yaml",
    "teleporters.yaml",
    "windy.yaml",
    "cliff.yaml",
    "large-maze.yaml",
    "beep.yaml",
    "t-junction.yaml",
    "twin-rooms.yaml",
    "range-finder.yaml",
    "warehouse.yaml",
    "chain.mdp",
    "machine.mdp",
    "tiger.pomdp",
    "t-maze.pomdp",
)

DECISIONS = ("test-then-treat.yaml", "buy-a-sensor.yaml")
