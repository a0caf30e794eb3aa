"""Solving V = r + γPV for a Markov chain directly, with a sparse factorisation."""

from collections.abc import Callable
from typing import Any

from solvers.arrays import Floats
from solvers.mdp.method import OutOfWork

MAX_STATES = 2_000_000  # The factors of a grid this large take a few gigabytes.


def factorise(matrix: Any, transposed: bool = False) -> Callable[[Floats], Floats]:
    """Returns the map from r to (I − matrix)⁻¹ r."""
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import splu

    if matrix.shape[0] > MAX_STATES:
        raise OutOfWork(f"this needs a direct solve, whose limit is {MAX_STATES:,} states")
    system = (eye_array(matrix.shape[0]) - matrix).tocsc()
    try:
        # The matrix is diagonally dominant, so pivoting would only add fill.
        factors = splu(system, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError as error:
        raise OutOfWork("a policy takes too many moves to end for 64-bit numbers to evaluate it") from error

    def solve(rewards: Floats) -> Floats:
        answer: Floats = factors.solve(rewards, "T" if transposed else "N")
        return answer

    return solve
