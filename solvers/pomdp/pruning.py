"""Reducing a set of alpha vectors to those that are the best at some belief (Lark's filter).

Whether a vector beats the kept ones anywhere is a small zero-sum game. Exact value iteration plays millions of
them, so they are solved by a dense simplex here: a call to a library solver costs a thousand times as much.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from solvers.arrays import Floats, Ints, floats, ints
from solvers.jit import kernel


class _Game(NamedTuple):
    tableau: Floats  # [state + 1, rival + 1]
    basis: Ints  # [state] the variable of each row
    others: Ints  # [rival] the variable of each column; a state's slack is −1 − state
    belief: Floats  # [state] where the vector does best


def _game(states: int, rivals: int) -> _Game:
    return _Game(
        np.empty((states + 1, rivals + 1)), np.empty(states, np.int32), np.empty(rivals, np.int32), np.empty(states)
    )


def prune(vectors: Floats, margin: float) -> Generator[None, None, Ints]:
    """The rows to keep: no other row beats them all by more than `margin` anywhere. Pauses now and then."""
    order, ends = ints(np.arange(len(vectors))), ints([0, len(vectors)])
    vectors, game = floats(vectors), _game(vectors.shape[1], min(len(vectors), 256))
    while ends[0] < ends[1]:
        if ends[0] >= len(game.others):
            game = _game(vectors.shape[1], 2 * int(ends[0]))
        _filter(vectors, order, ends, margin, game)
        yield
    return np.sort(order[: ends[0]])


def largest_lead(vectors: Floats, rivals: Floats) -> float:
    """How far the first set's value can lie above the second's."""
    game = _game(rivals.shape[1], len(rivals))
    everyone = ints(np.arange(len(rivals)))
    return max(_lead(vector, floats(rivals), everyone, game) for vector in floats(vectors))


@kernel
def _lead(vector: Floats, vectors: Floats, rivals: Ints, game: _Game) -> float:
    """max over beliefs of min over rivals of belief · (vector − rival). If the simplex stalls, too high."""
    states, count, table = len(vector), len(rivals), game.tableau
    size = 1e-300
    for rival in rivals:
        for state in range(states):
            size = max(size, abs(vector[state] - vectors[rival, state]))
    for state in range(states):
        for column in range(count):
            table[state, column] = (vector[state] - vectors[rivals[column], state]) / size + 2
            table[states, column] = -1.0
            game.others[column] = column
        table[state, count], game.basis[state] = 1.0, -1 - state
    table[states, count] = 0.0

    for _ in range(50 * states + 50):
        column, row, ratio = 0, -1, np.inf
        for other in range(count):
            column = other if table[states, other] < table[states, column] else column
        for state in range(states):
            if table[state, column] > 1e-11 and table[state, count] / table[state, column] < ratio:
                row, ratio = state, table[state, count] / table[state, column]
        if table[states, column] > -1e-13 or row < 0:
            break
        pivot, table[row, column] = table[row, column], 1.0
        for other in range(count + 1):
            table[row, other] /= pivot
        for state in range(states + 1):
            if state != row:
                factor, table[state, column] = table[state, column], 0.0
                for place in range(np.uint64(count + 1)):
                    table[state, place] -= factor * table[row, place]
        game.basis[row], game.others[column] = game.others[column], game.basis[row]

    # The rivals' mixture proves the result, whatever rounding did to the tableau.
    lead, total = -np.inf, 0.0
    for row in range(states):
        game.belief[row] = 0.0
        total += max(table[row, count], 0.0) * (game.basis[row] >= 0)
    for state in range(states):
        mixed = 0.0
        for row in range(states):
            if game.basis[row] >= 0:
                mixed += max(table[row, count], 0.0) * (vector[state] - vectors[rivals[game.basis[row]], state])
        lead = max(lead, mixed / total)
    for column in range(count):
        if game.others[column] < 0:
            game.belief[-1 - game.others[column]] = max(table[states, column], 0.0)
    return lead


@kernel
def _filter(vectors: Floats, order: Ints, ends: Ints, margin: float, game: _Game) -> None:
    """`order` holds the kept rows up to ends[0], then the undecided ones up to ends[1]."""
    states = vectors.shape[1]
    for _ in range(200):
        kept, last = ends[0], ends[1] - 1
        if kept > last or kept >= len(game.others):
            return
        if not kept:
            for state in range(states):
                game.belief[state] = 1 + np.sin(state) / 7
        elif _lead(vectors[order[last]], vectors, order[:kept], game) <= margin:
            ends[1] -= 1
            continue
        best, top = last, -np.inf
        for place in range(kept, last + 1):
            score = 0.0
            for state in range(states):  # The nudge settles ties in favour of a vector that is needed.
                nudge = 1e-11 * (2 + np.float64(state * 37 % 101) / 101)
                score += (game.belief[state] + nudge) * vectors[order[place], state]
            if score > top:
                best, top = place, score
        order[kept], order[best] = order[best], order[kept]
        ends[0] += 1
