"""Random numbers inside kernels.

A *stream* is one 64-bit word that SplitMix64 advances in about a nanosecond; a call to numpy's generator
from a kernel costs ten or more. *Dice* are alias tables, which draw from any row of chances in constant time.
"""

from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, Words, floats, ints
from solvers.jit import inline, kernel
from solvers.model import Model


class Dice(NamedTuple):
    first: Ints  # [row], and one more
    keep: Floats  # [entry] the chance of keeping this entry when it comes up
    alias: Ints  # [entry] the entry to take otherwise


def stream_of(*seeds: int) -> Words:
    """Different seeds give unrelated streams."""
    return np.random.SeedSequence([len(seeds), *seeds]).generate_state(1, np.uint64).astype(np.uint64)


def dice(first: Ints, chance: Floats) -> Dice:
    """Rows need not add up to 1."""
    made = Dice(first, chance.copy(), ints(np.arange(len(chance))))
    _pair_up(made, np.empty(int(np.diff(first).max(initial=0)), np.int32))
    return made


def move_dice(model: Model) -> Dice:
    return dice(model.first, model.chance)


def table_dice(table: Floats) -> Dice:
    """Entry i stands for column i modulo the number of columns."""
    return dice(ints(np.arange(len(table) + 1) * table.shape[1]), floats(table).ravel())


class Urn(NamedTuple):
    """States to draw from, such as a belief."""

    states: Ints
    dice: Dice


def urn_of(chances: Floats) -> Urn:
    states = ints(np.flatnonzero(chances))
    return Urn(states, table_dice(chances[None, states]))


@inline
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def bits(stream: Words) -> np.uint64:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(stream[0])


@inline
def uniform(stream: Words) -> float:
    return float(np.int64(bits(stream) >> np.uint64(11))) * 2.0**-53


@inline
def below(count: int, stream: Words) -> int:
    return int(np.int64(((bits(stream) >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)))


@inline
def normal(stream: Words) -> float:
    return float(np.sqrt(-2 * np.log(1 - uniform(stream))) * np.cos(2 * np.pi * uniform(stream)))


@inline
def roll(dice: Dice, row: int, stream: Words) -> int:
    """An entry of the row, which must not be empty."""
    begin, word = dice.first[np.uint64(row)], bits(stream)
    scaled = (word >> np.uint64(32)) * np.uint64(dice.first[np.uint64(row + 1)] - begin)
    entry = np.uint64(begin) + (scaled >> np.uint64(32))
    other = np.int64(dice.alias[entry])
    chance = float(np.int64(word & np.uint64(2**32 - 1))) * 2.0**-32
    return int(np.int64(entry) if chance < dice.keep[entry] else other)


@inline
def draw(urn: Urn, stream: Words) -> int:
    return int(urn.states[roll(urn.dice, 0, stream)])


@inline
def row_of(model: Model, state: int, action: int) -> int:
    row: int = model.rule[np.uint64(state)] * model.reward.shape[1] + action
    return row


@inline
def is_final(model: Model, state: int) -> bool:
    row = row_of(model, state, 0)
    final: bool = model.first[np.uint64(row)] == model.first[np.uint64(row + 1)]
    return final


@inline
def reward_of(model: Model, state: int, action: int) -> float:
    reward: float = model.reward[np.uint64(model.reward_row[np.uint64(state)]), np.uint64(action)]
    return reward


@inline
def next_state(model: Model, moves: Dice, state: int, action: int, stream: Words) -> int:
    return int(state + model.offset[np.uint64(roll(moves, row_of(model, state, action), stream))])


@kernel
def throw(dice: Dice, row: int, stream: Words) -> int:
    """`roll`, for callers in Python."""
    return roll(dice, row, stream)


@kernel
def _pair_up(dice: Dice, stack: Ints) -> None:
    """Vose's method. Entries with less than their share gather at the stack's front, the rest at its back."""
    for row in range(len(dice.first) - 1):
        begin, end = dice.first[row], dice.first[row + 1]
        total, small, large = 0.0, 0, end - begin
        for entry in range(begin, end):
            total += dice.keep[entry]
        for entry in range(begin, end):
            dice.keep[entry] *= (end - begin) / total
            if dice.keep[entry] < 1:
                stack[small] = entry
                small += 1
            else:
                large -= 1
                stack[large] = entry
        while small and large < end - begin:
            poor, rich = stack[small - 1], stack[large]
            dice.alias[poor] = rich
            dice.keep[rich] -= 1 - dice.keep[poor]
            if dice.keep[rich] < 1:
                stack[small - 1] = rich
                large += 1
            else:
                small -= 1
