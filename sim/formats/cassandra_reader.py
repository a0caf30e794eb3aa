"""Reading Cassandra's `.pomdp` and `.mdp` files.

Statements override one another, and a wildcard may cover millions of cells that are then never used. So
they are only recorded as they come, and looked up at the end for the cells that can have a chance.
"""

import re
from array import array
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError, quoted, unknown
from sim.formats.cassandra_cells import ANY, MAX_CELLS, Cells
from sim.formats.text import MINUSES, number, reading, whole
from sim.problem import Table
from sim.sensors import Sensing
from solvers.arrays import Floats, floats, ints, ranges, starts_of
from solvers.model import Outcomes, from_outcomes
from solvers.pomdp.model import senses_of

MAX_STATES = 1_000_000
MAX_ACTIONS = 1000
MAX_OBSERVATIONS = 10_000

_HEADER = ("discount", "values", "states", "actions", "observations")
_KEYWORDS = (*_HEADER, "start", "t", "o", "r")
_LIMITS = {"states": MAX_STATES, "actions": MAX_ACTIONS, "observations": MAX_OBSERVATIONS}


def parse_cassandra(text: str, name: str) -> Table:
    reader = _Reader(text)
    try:
        reader.read()
    except InputError as error:
        error.line = error.line or reader.line
        raise
    comments = re.match(r"(?:#.*\n)*", text)
    return reader.finish(name, " ".join(comments[0].replace("#", " ").split())[:300] if comments else "")


@lru_cache(4096)
def _number(word: str, is_chance: bool) -> float:
    """A large file repeats a few numbers a million times."""
    return number(word, "a probability", 0, 1 + 1e-5) if is_chance else number(word, "a reward")


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens: list[str] = []
        self.lines = array("i")
        for line, content in enumerate(text.translate(MINUSES).split("\n"), 1):
            words = content.partition("#")[0].replace(":", " : ").replace(";", " ").split()
            self.tokens += words
            self.lines.extend([line] * len(words))
        self.count, self.place = len(self.tokens), 0
        self.tokens += ["", "", ""]
        self.header: dict[str, int] = {}
        self.names: dict[str, dict[str, int]] = {}
        self.discount, self.sign = 1.0, 1.0
        self.start: Floats | None = None
        self.cells: dict[str, Cells] = {}

    @property
    def line(self) -> int:
        return self.lines[min(max(self.place - 1, 0), self.count - 1)] if self.count else 1

    def take(self) -> str:
        if self.place >= self.count:
            raise InputError("the file ends in the middle of a statement")
        self.place += 1
        return self.tokens[self.place - 1]

    def rest(self) -> list[str]:
        """The words up to the next statement."""
        begin = self.place
        try:
            end = self.tokens.index(":", begin) - 1
            end -= self.tokens[end].lower() in ("include", "exclude") and self.tokens[end - 1].lower() == "start"
        except ValueError:
            end = self.count
        self.place = max(begin, end)
        return self.tokens[begin : self.place]

    def size(self, space: str) -> int:
        return len(self.names[space])

    def read(self) -> None:
        while self.place < self.count:
            word = self.take().lower()
            mode = self.take().lower() if word == "start" and self.tokens[self.place] != ":" else ""
            if word not in _KEYWORDS:
                raise InputError(unknown("statement", self.tokens[self.place - 1], _KEYWORDS))
            if self.take() != ":" or mode not in ("", "include", "exclude"):
                raise InputError(f"a colon must follow `{word}`")
            if word in self.header:
                raise InputError(f"`{word}` is repeated; it first stands on line {self.header[word]}")
            if word in _HEADER:
                self.read_header(word)
                continue
            self.begin_body()
            if word == "start":
                self.read_start(mode)
            else:
                self.read_statement(word)
        self.begin_body()

    def read_header(self, word: str) -> None:
        if self.cells:
            raise InputError(f"`{word}` must come before `start` and every T, O and R")
        self.header[word] = self.line
        words = self.rest()
        if word == "discount":
            self.discount = number(" ".join(words), "the discount", 0, 1)
        elif word == "values":
            kind = " ".join(words).lower().removesuffix("s")
            if kind not in ("reward", "cost"):
                raise InputError(f"`values` must be reward or cost, not {quoted(' '.join(words))}")
            self.sign = -1.0 if kind == "cost" else 1.0
        else:
            if len(words) == 1 and words[0][0] in "0123456789+-.":
                words = list(map(str, range(whole(words[0], f"the number of {word}", 1, _LIMITS[word]))))
            elif odd := next((name for name in words if not re.fullmatch(r"[^\W\d][\w.-]*", name)), None):
                raise InputError(
                    f"a name starts with a letter and has only letters, digits, - and _, unlike {quoted(odd)}"
                )
            self.names[word] = {name: index for index, name in enumerate(words)}
            if not 0 < len(words) == self.size(word) <= _LIMITS[word]:
                raise InputError(f"`{word}` needs a count, or up to {_LIMITS[word]:,} names with none repeated")

    def begin_body(self) -> None:
        if self.cells:
            return
        for word in ("discount", "states", "actions"):
            if word not in self.header:
                raise InputError(f"the file has no `{word}:` line before this point")
        actions, states = self.size("actions"), self.size("states")
        observations = len(self.names.get("observations", "?"))
        if actions * states * observations > MAX_CELLS:
            raise InputError(f"actions × states × observations is over the limit of {MAX_CELLS:,}")
        self.cells = {
            "t": Cells((actions, states, states)),
            "o": Cells((actions, states, observations)),
            "r": Cells((actions, states, states, observations)),
        }

    def index(self, word: str, space: str) -> int:
        names = self.names[space]
        if word in names:
            return names[word]
        if word.isdecimal():
            return whole(word, f"an index into {space}", 0, len(names) - 1)
        raise InputError(unknown(space.removesuffix("s"), word, names))

    def numbers(self, words: list[str], count: int, chances: bool) -> list[float]:
        end, values = self.place, []
        for self.place, word in enumerate(words, end - len(words) + 1):  # So that an error names the number's line.
            values.append(_number(word, chances))
        if len(values) != count:
            raise InputError(f"this statement needs {count:,} number{'s' * (count > 1)}, but has {len(values):,}")
        return values

    def read_start(self, mode: str) -> None:
        self.header["start"] = self.line
        words, states = self.rest(), self.size("states")
        named = bool(words) and all(word in self.names["states"] and not word.isdecimal() for word in words)
        if not mode and [word.lower() for word in words] == ["uniform"]:
            return
        if mode or named or (len(words) == 1 and states > 1) or words == ["0"]:
            chosen = np.zeros(states, bool)
            chosen[[self.index(word, "states") for word in words]] = True
            start = floats(chosen != (mode == "exclude"))
        else:
            start = floats(self.numbers(words, states, chances=True))
            if abs(start.sum() - 1) > 1e-5:
                raise InputError(f"the start's probabilities add up to {start.sum():.7g}, not 1")
        if not start.any():
            raise InputError("`start` leaves no state to start in")
        self.start = start / start.sum()

    def read_statement(self, letter: str) -> None:
        hidden, line, cells = "observations" in self.names, self.line, self.cells[letter]
        if letter == "o" and not hidden:
            raise InputError("an O statement needs an `observations:` line above it")
        spaces = ["actions", "states", "observations" if letter == "o" else "states"]
        spaces += ["observations"] * (letter == "r" and hidden)
        given: list[int] = []
        while not given or (self.tokens[self.place] == ":" and self.take()):
            word = self.take()
            if len(given) < len(spaces):
                given.append(ANY if word == "*" else self.index(word, spaces[len(given)]))
            elif hidden or letter != "r" or word != "*":
                raise InputError(f"{letter.upper()} takes at most {len(spaces)} indices here")
        sizes, words = cells.shape[len(given) : len(spaces)], self.rest()
        tail = (ANY,) * (len(cells.shape) - len(spaces))
        special = words[0].lower() if len(words) == 1 and letter != "r" else ""
        if not sizes:  # One number, which is nearly every statement of a large file.
            cells.write((*given, *tail), self.numbers(words, 1, letter != "r")[0], line)
            return
        whole_block = (*given, *[ANY] * len(sizes), *tail)
        if special == "uniform":
            cells.write(whole_block, 1 / sizes[-1], line)
        elif special == "identity" and letter == "t" and len(given) == 1:
            cells.write(whole_block, 0.0, line)
            for state in range(sizes[0]):
                cells.write((*given, state, state), 1.0, line)
        else:
            reset = special == "reset" and letter == "t" and len(given) == 2
            values = self.start_belief().tolist() if reset else self.numbers(words, prod(sizes), letter != "r")
            cells.write(whole_block, 0.0, line)
            for place, value in zip(product(*map(range, sizes)), values, strict=True):
                if value:
                    cells.write((*given, *place, *tail), value, line)

    def start_belief(self) -> Floats:
        return np.full(self.size("states"), 1 / self.size("states")) if self.start is None else self.start

    def rows(self, letter: str) -> tuple[NDArray[np.int64], Floats]:
        """The cells that have a chance, as [axis, cell], and their chances, scaled so that each row sums to 1."""
        cells = self.cells[letter]
        with reading(None, self.line):
            where, chance = cells.nonzero()
        row = where[0] * cells.shape[1] + where[1]
        total = np.bincount(row, chance, cells.shape[0] * cells.shape[1])
        if (wrong := np.abs(total - 1) > 1e-5 + 1e-12).any():
            action, state = divmod(int(wrong.argmax()), cells.shape[1])
            place = f"{letter.upper()}: {list(self.names['actions'])[action]} : {list(self.names['states'])[state]}"
            line = cells.last_line(action, state) or self.line
            raise InputError(f"the probabilities of `{place}` add up to {total[wrong.argmax()]:.7g}, not 1", line=line)
        return where, chance / total[row]

    def finish(self, name: str, note: str) -> Table:
        (action, state, target), chance = self.rows("t")
        actions, states, sensing = self.size("actions"), self.size("states"), None
        if "observations" in self.names:
            heard, likelihood = self.rows("o")
            table = np.zeros(self.cells["o"].shape)
            table[tuple(heard)] = likelihood
            sensing = Sensing(senses_of(table), tuple(self.names["observations"]))
        rewards = self.cells["r"]
        if sensing and rewards.depends_on(3):
            count = ints(np.count_nonzero(table, axis=2).ravel())
            row = action * states + target
            if count[row].sum(dtype=np.int64) > MAX_CELLS:
                raise InputError(f"the rewards cover over {MAX_CELLS:,} cases, which is the limit", line=self.line)
            case = np.repeat(np.arange(len(row)), count[row])
            entry = ranges(starts_of(count)[row], count[row])
            paid = rewards.look_up(np.stack((action[case], state[case], target[case], heard[2][entry])))
            payoff = floats(np.bincount(case, paid * likelihood[entry], len(row)))
        else:
            payoff = rewards.look_up(np.stack((action, state, target, 0 * target)))
        outcomes = Outcomes(ints(state * actions + action), ints(target), chance, self.sign * payoff + 0.0)
        model = from_outcomes(outcomes, np.zeros((states, actions)), self.start_belief(), self.discount)
        return Table(name, model, tuple(self.names["states"]), tuple(self.names["actions"]), sensing, note)
