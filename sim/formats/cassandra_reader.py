"""Reading Cassandra's `.pomdp` and `.mdp` files.

Statements override one another, and a wildcard may cover millions of cells that are then never used. So
they are only recorded as they come, and looked up at the end for the cells that can have a chance.
"""

import re
from functools import partial
from math import prod

import numpy as np

from sim.errors import InputError, counted, quoted, unknown
from sim.formats.cassandra_cells import ANY, MAX_CELLS, Cells, Places
from sim.formats.cassandra_statements import Statements
from sim.formats.text import number, whole
from sim.problem import Table
from sim.sensors import Sensing
from solvers.arrays import Floats, Ints, floats, ints, ranges, starts_of
from solvers.model import Outcomes, from_outcomes
from solvers.pomdp.model import senses_of

MAX_STATES = 1_000_000
MAX_ACTIONS = 1000
MAX_OBSERVATIONS = 10_000

_HEADER = ("discount", "values", "states", "actions", "observations")
_KEYWORDS = (*_HEADER, "start", "t", "o", "r")
_SHORTHANDS = ("", "uniform", "identity", "reset")
_LIMITS = {"states": MAX_STATES, "actions": MAX_ACTIONS, "observations": MAX_OBSERVATIONS}

_chance = partial(number, what="a probability", low=0, high=1 + 1e-5)
_reward = partial(number, what="a reward")


def parse_cassandra(text: str, name: str) -> Table:
    reader = _Reader(Statements(text))
    comments = re.match(r"(?:#.*\n)*", text)
    with reader.file.at(None):
        reader.read()
        return reader.finish(name, " ".join(comments[0].replace("#", " ").split())[:300] if comments else "")


def _keyword(word: str) -> int:
    if word.lower() not in _KEYWORDS:
        raise InputError(unknown("statement", word, _KEYWORDS))
    return _KEYWORDS.index(word.lower())


def _shorthand(word: str) -> int:
    return _SHORTHANDS.index(word.lower()) if word.lower() in _SHORTHANDS else 0


def _check_count(count: int, needed: int) -> None:
    if count != needed:
        raise InputError(f"this statement needs {counted(needed, 'number')}, but has {count:,}")


class _Reader:
    def __init__(self, file: Statements) -> None:
        self.file = file
        self.names: dict[str, dict[str, int]] = {}
        self.discount, self.sign = 1.0, 1.0
        self.start: Floats | None = None
        self.cells: dict[str, Cells] = {}

    def size(self, space: str) -> int:
        return len(self.names[space])

    def read(self) -> None:
        file = self.file
        keywords = ints(file.read(file.begin, _keyword))
        body = file.begin[keywords >= len(_HEADER)]
        once: dict[str, int] = {}  # the statements that may not be repeated
        for statement in np.flatnonzero(keywords <= len(_HEADER)):
            word, begin = _KEYWORDS[keywords[statement]], file.begin[statement]
            with file.at(begin):
                if word in once:
                    raise InputError(
                        f"`{word}` is repeated; it first stands on line {file.line(file.begin[once[word]])}"
                    )
                once[word] = int(statement)
                if word != "start" and len(body) and begin > body[0]:
                    raise InputError(f"`{word}` must come before `start` and every T, O and R")
                if not file.colons[statement]:
                    raise InputError(f"a colon must follow `{word}`")
                if word != "start":
                    self.read_header(word, file.words(begin + 2, file.end[statement]))
        with file.at(body[0] if len(body) else None):
            self.begin_body([word for word in ("discount", "states", "actions") if word not in once])
        if "start" in once:
            with file.at(file.begin[once["start"]]):
                self.read_start(file.begin[once["start"]], file.end[once["start"]])
        for letter in self.cells:
            self.read_statements(letter, ints(np.flatnonzero(keywords == _KEYWORDS.index(letter))))

    def read_header(self, word: str, words: list[str]) -> None:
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

    def begin_body(self, missing: list[str]) -> None:
        if missing:
            raise InputError(f"the file has no `{missing[0]}:` line before this point")
        actions, states = self.size("actions"), self.size("states")
        observations = self.size("observations") if "observations" in self.names else 1
        if actions * states * observations > MAX_CELLS:
            raise InputError(f"actions × states × observations is over the limit of {MAX_CELLS:,}")
        self.cells = {
            "t": Cells((actions, states, states)),
            "o": Cells((actions, states, observations)),
            "r": Cells((actions, states, states, observations)),
        }

    def index(self, space: str, word: str) -> int:
        names = self.names[space]
        if word in names:
            return names[word]
        if word.isdecimal():
            return whole(word, f"an index into {space}", 0, len(names) - 1)
        raise InputError(unknown(space.removesuffix("s"), word, names))

    def indices(self, space: str, places: Ints) -> Ints:
        return ints(self.file.read(places, lambda word: ANY if word == "*" else self.index(space, word)))

    def read_start(self, begin: int, end: int) -> None:
        mode = self.file.word(begin + 1).lower().strip(":")
        if mode not in ("", "include", "exclude"):
            raise InputError("a colon must follow `start`")
        begin += 3 if mode else 2
        words, states = self.file.words(begin, end), self.size("states")
        named = bool(words) and all(word in self.names["states"] and not word.isdecimal() for word in words)
        if not mode and [word.lower() for word in words] == ["uniform"]:
            return
        if mode or named or (len(words) == 1 and states > 1) or words == ["0"]:
            chosen = np.zeros(states, bool)
            chosen[ints(self.file.read(np.arange(begin, end), partial(self.index, "states")))] = True
            start = floats(chosen != (mode == "exclude"))
        else:
            start = self.file.read(np.arange(begin, end), _chance)
            _check_count(len(start), states)
            if abs(start.sum() - 1) > 1e-5:
                raise InputError(f"the start's probabilities add up to {start.sum():.7g}, not 1")
        if not start.any():
            raise InputError("`start` leaves no state to start in")
        self.start = start / start.sum()

    def read_statements(self, letter: str, statements: Ints) -> None:
        """Those of one form are read together."""
        file = self.file
        begin, end, colons = file.begin[statements], file.end[statements], file.colons[statements]
        values = end - begin - 2 * colons - 1
        shorthand = ints(file.read(end - 1, _shorthand)) * (values == 1) * (letter != "r")
        unread = np.ones(len(statements), bool)
        while unread.any():
            first = unread.argmax()
            alike = (colons == colons[first]) & (values == values[first]) & (shorthand == shorthand[first])
            with file.at(begin[first]):
                self.read_alike(
                    letter, begin[alike], int(colons[first]), int(values[first]), _SHORTHANDS[shorthand[first]]
                )
            unread &= ~alike

    def read_indices(self, letter: str, begin: Ints, colons: int) -> tuple[list[Ints], tuple[int, ...]]:
        """The indices that are given, each [statement], and the sizes of the axes that the values must cover."""
        hidden = "observations" in self.names
        if letter == "o" and not hidden:
            raise InputError("an O statement needs an `observations:` line above it")
        spaces = ["actions", "states", "observations" if letter == "o" else "states"]
        if letter == "r" and hidden:
            spaces.append("observations")
        # An MDP's rewards are often written as a POMDP's, with a star for the observation.
        starred = letter == "r" and colons == 4 and self.file.read(begin + 8, lambda word: word == "*").all()
        if colons > len(spaces) and not starred:
            raise InputError(f"{letter.upper()} takes at most {len(spaces)} indices here")
        given = [self.indices(space, begin + 2 + 2 * axis) for axis, space in enumerate(spaces[:colons])]
        return given, self.cells[letter].shape[len(given) : len(spaces)]

    def read_alike(self, letter: str, begin: Ints, colons: int, count: int, shorthand: str) -> None:
        if count < 0 or not colons:
            raise InputError(
                "this statement ends in the middle" if colons else f"a colon must follow `{letter.upper()}`"
            )
        cells, (given, sizes) = self.cells[letter], self.read_indices(letter, begin, colons)
        if shorthand == "uniform" and sizes:
            cells.write(given, 1 / sizes[-1], begin)
            return
        if sizes:  # A block clears all that it covers, and then only its nonzero numbers need be kept.
            cells.write(given, 0.0, begin)
        if shorthand == "identity" and letter == "t" and colons == 1:
            cells.check_room(len(begin) * sizes[0])
            states = np.arange(sizes[0])[:, None]
            cells.write([*given, states, states], 1.0, begin + 1)
        elif shorthand == "reset" and letter == "t" and colons == 2:
            states = np.flatnonzero(self.start_belief())[:, None]
            cells.check_room(len(begin) * len(states))
            cells.write([*given, states], self.start_belief()[states], begin + 1)
        else:
            places = ints(np.add.outer(begin + 2 * colons + 1, np.arange(count, dtype=np.int32)))
            values = self.file.read(places, _reward if letter == "r" else _chance)
            _check_count(count, prod(sizes))
            statement, within = np.nonzero((values != 0) | (not sizes))
            indices = [axis[statement] for axis in given]
            indices += map(ints, np.unravel_index(within, sizes) if sizes else ())
            cells.write(indices, values[statement, within], begin[statement] + 1)

    def start_belief(self) -> Floats:
        return np.full(self.size("states"), 1 / self.size("states")) if self.start is None else self.start

    def rows(self, letter: str) -> tuple[Places, Floats]:
        """The cells that have a chance, as [axis, cell], and their chances, scaled so that each row sums to 1."""
        cells = self.cells[letter]
        where, chance = cells.nonzero()
        row = where[0] * cells.shape[1] + where[1]
        total = np.bincount(row, chance, cells.shape[0] * cells.shape[1])
        if (wrong := np.abs(total - 1) > 1e-5 + 1e-12).any():
            action, state = divmod(int(wrong.argmax()), cells.shape[1])
            place = f"{letter.upper()}: {list(self.names['actions'])[action]} : {list(self.names['states'])[state]}"
            line = self.file.line(cells.last_origin(action, state))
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
                raise InputError(f"the rewards cover over {MAX_CELLS:,} cases, which is the limit")
            case = np.repeat(np.arange(len(row)), count[row])
            entry = ranges(starts_of(count)[row], count[row])
            paid = rewards.look_up(np.stack((action[case], state[case], target[case], heard[2][entry])))
            payoff = floats(np.bincount(case, paid * likelihood[entry], len(row)))
        else:
            payoff = rewards.look_up(np.stack((action, state, target, 0 * target)))
        outcomes = Outcomes(ints(state * actions + action), ints(target), chance, self.sign * payoff + 0.0)
        model = from_outcomes(outcomes, np.zeros((states, actions)), self.start_belief(), self.discount)
        return Table(name, model, tuple(self.names["states"]), tuple(self.names["actions"]), sensing, note)
