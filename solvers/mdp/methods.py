"""The table of exact methods. The commands and the window offer whatever is listed here."""

from typing import NamedTuple

from solvers.mdp.automatic import automatic
from solvers.mdp.linear_program import linear_program
from solvers.mdp.method import Method
from solvers.mdp.policy_iteration import modified_policy_iteration, policy_iteration
from solvers.mdp.prioritized_sweeping import prioritized_sweeping
from solvers.mdp.value_iteration import gauss_seidel, synchronous


class Listed(NamedTuple):
    title: str
    method: Method


METHODS = {
    "auto": Listed("Tiled value iteration", automatic),
    "vi": Listed("Value iteration", synchronous),
    "gauss-seidel": Listed("Gauss-Seidel", gauss_seidel),
    "prioritized": Listed("Prioritized sweeping", prioritized_sweeping),
    "pi": Listed("Policy iteration", policy_iteration),
    "mpi": Listed("Modified policy iteration", modified_policy_iteration),
    "lp": Listed("Linear program", linear_program),
}
