"""The rules, value iteration's answer and the Bayes filter again: slowly, in exact fractions, sharing no code."""

import random
from fractions import Fraction
from math import inf

import yaml

STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1)]
NAMES = ["up", "right", "down", "left"]
BUILT_IN = {
    ".": {},
    "#": {"wall": True},
    "S": {"start": True},
    "G": {"reward": 1, "terminal": True},
    "P": {"reward": -1, "terminal": True},
}


def exact(number):
    return Fraction(str(number))


class World:
    def __init__(self, text):
        self.spec = yaml.safe_load(text)
        self.rows = self.spec["map"].split()
        own = self.spec.get("tiles", {})
        self.tiles = {symbol: BUILT_IN.get(symbol, {}) | own.get(symbol, {}) for symbol in [*BUILT_IN, *own]}
        every = [(r, c) for r, row in enumerate(self.rows) for c in range(len(row))]
        self.cells = [cell for cell in every if not (self.tile(cell).get("wall") or self.tile(cell).get("restart"))]
        self.open = [cell for cell in self.cells if not self.tile(cell).get("terminal")]
        self.starts = [cell for cell in self.open if self.tile(cell).get("start")] or self.open
        self.enter = self.spec.get("rewards_on") == "enter"

    def tile(self, cell):
        return self.tiles[self.rows[cell[0]][cell[1]]]

    def reward(self, cell):
        return exact(self.tile(cell).get("reward", self.spec.get("step_reward", 0)))

    def beyond(self, cell, way):
        r, c = cell[0] + STEPS[way][0], cell[1] + STEPS[way][1]
        inside = 0 <= r < len(self.rows) and 0 <= c < len(self.rows[0])
        return (r, c) if inside and not self.tile((r, c)).get("wall") else None

    def outcomes(self, cell, action):
        """Each is a chance, a cell and a reward."""
        tile = self.tile(cell)
        if "teleport" in tile:
            return [(Fraction(1), tuple(tile["teleport"]), self.reward(cell))]
        slip = tile.get("slip", self.spec.get("slip", 0))
        slip = slip if isinstance(slip, dict) else {"left": exact(slip) / 2, "right": exact(slip) / 2}
        turns = {"right": (action + 1) % 4, "back": (action + 2) % 4, "left": (action + 3) % 4, "stay": None}
        ways = [(exact(chance), turns[name]) for name, chance in slip.items()]
        found = []
        for chance, way in [*ways, (1 - sum(chance for chance, _ in ways), action)]:
            end, reward = cell, 0 if self.enter else self.reward(cell)
            if way is not None:
                end = self.beyond(cell, way) or cell
                reward += exact(self.spec.get("bump_reward", 0)) * (end == cell)
            for name, cells in tile.get("wind", {}).items():
                for _ in range(cells):
                    end = self.beyond(end, NAMES.index(name)) or end
            if self.tile(end).get("restart"):
                found += [(chance / len(self.starts), start, reward + self.reward(end)) for start in self.starts]
            else:
                found.append(
                    (chance, end, reward + self.reward(end) * (self.enter and "teleport" not in self.tile(end)))
                )
        return [outcome for outcome in found if outcome[0]]

    def exit_values(self):
        return {cell: 0 if self.enter else self.reward(cell) for cell in self.cells if cell not in self.open}

    def discount(self):
        """Discount 1 is a limit, so this comes far closer to it than any test can tell."""
        return min(exact(self.spec.get("discount", "0.99")), 1 - Fraction(1, 10**20))

    def evaluate(self, policy):
        known, size, discount = self.exit_values(), len(self.open), self.discount()
        table = [[Fraction(i == j) for j in range(size + 1)] for i in range(size)]
        for row, cell in zip(table, self.open, strict=True):
            for chance, end, reward in self.outcomes(cell, policy[cell]):
                row[-1] += chance * (reward + discount * known.get(end, 0))
                if end not in known:
                    row[self.open.index(end)] -= discount * chance
        for i in range(size):
            table[i] = [entry / table[i][i] for entry in table[i]]
            for j in range(size):
                if j != i and table[j][i]:
                    table[j] = [a - table[j][i] * b for a, b in zip(table[j], table[i], strict=True)]
        return known | {cell: row[-1] for cell, row in zip(self.open, table, strict=True)}

    def optimum(self):
        policy = dict.fromkeys(self.open, 0)
        while True:
            values, before = self.evaluate(policy), dict(policy)
            for cell in self.open:
                q = [
                    sum(p * (r + self.discount() * values[end]) for p, end, r in self.outcomes(cell, a))
                    for a in range(4)
                ]
                policy[cell] = policy[cell] if q[policy[cell]] == max(q) else q.index(max(q))
            if policy == before:
                return values

    def likelihood(self, cell, reading):
        sensor = {"kind": "walls", "error": 0.1} | self.spec.get("sensor", {})
        (sensed, _, signal), error = reading.partition("+"), exact(sensor["error"])
        blocked = [self.beyond(cell, way) is None for way in range(4)]
        signals = self.tile(cell).get("signal", {})
        chance = exact(signals.get(signal, 0)) if signal else 1 - sum(map(exact, signals.values()))
        if sensor["kind"] == "walls":
            for bit, wall in zip(sensed, blocked, strict=True):
                chance *= 1 - error if int(bit) == wall else error
        if sensor["kind"] == "count":
            chance *= 1 - error if int(sensed) == sum(blocked) else error / 4
        return chance

    def filter(self, history):
        weights = dict.fromkeys(self.starts, Fraction(1, len(self.starts)))
        for action, reading in history:
            moved = dict.fromkeys(self.open, 0)
            for cell, weight in weights.items():
                for chance, end, _ in self.outcomes(cell, action):
                    if end in moved:
                        moved[end] += weight * chance * self.likelihood(end, reading)
            weights = moved
        total = sum(weights.values())
        return {cell: weight / total for cell, weight in weights.items()}, total


def limit(value):
    return float(value) if abs(value) < 10**9 else inf if value > 0 else -inf


def random_level(seed, discounts=(0, 0.5, 0.9, 0.99, 1, 1, 1, 1), size=(3, 4)):
    """As YAML, with every tile property."""
    pick = random.Random(seed)
    rows, columns = pick.randint(1, size[0]), pick.randint(2, size[1])
    letters = pick.choice(["....#SGP", "....#SGP+-iwcbt", "...##Gwt-+", "....##+-", "..#iwcG"])
    grid = [[pick.choice(letters) for _ in range(columns)] for _ in range(rows)]
    target = [pick.randrange(rows), pick.randrange(columns)]
    grid[target[0]][target[1]] = pick.choice(".S")
    slips = [0, 0, 0.2, 0.5, 1, {"stay": 0.3}, {"left": 0.1, "back": 0.2, "stay": 0.1}]
    spec = {
        "discount": pick.choice(discounts),
        "step_reward": pick.choice([-1, -0.04, -0.04, 0, 0, 0.1]),
        "rewards_on": pick.choice(["leave", "enter"]),
        "slip": pick.choice(slips),
        "bump_reward": pick.choice([0, 0, -1, 0.04]),
        "sensor": {"kind": pick.choice(["walls", "count", "none"]), "error": pick.choice([0, 0.1, 0.3])},
        "tiles": {
            "+": {"reward": pick.choice([1, 0.04, 0])},
            "-": {"reward": pick.choice([-1, -3])},
            "i": {"slip": pick.choice(slips)},
            "w": {"wind": {pick.choice(NAMES): pick.randint(1, 3)}},
            "c": {"restart": True, "reward": pick.choice([-5, 0, 1])},
            "b": {"signal": {"beep": 0.7, "buzz": 0.1}},
            "t": {"teleport": target, "reward": pick.choice([-1, 0, 1])},
        },
    }
    return yaml.safe_dump(spec) + "map: |\n" + "".join(f"  {''.join(row)}\n" for row in grid)
