"""Other solvers on the same model. Each returns its values and its seconds, with model building left out."""

import time

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack, vstack

TOLERANCE = 1e-6


def rows_of(model, states):
    """Chances and rewards over these states and one last state that absorbs, with a row for each action."""
    rows = (states[:, None] * model.actions + np.arange(model.actions)).ravel()
    matrix = model.matrix(rows.astype(np.int32))[:, states]
    ending = csr_array(np.repeat(model.final()[states], model.actions)[:, None].astype(float))
    sink = eye_array(len(states) + 1, format="csr")[[len(states)] * model.actions]
    return vstack([hstack([matrix, ending]), sink], format="csr"), np.append(
        model.rewards()[states], [0] * model.actions
    )


def without(matrix, rewards, kept):
    """Only the kept states. An action that could lead to another is replaced by one that cannot."""
    actions = len(rewards) // matrix.shape[1]
    safe = (matrix @ ~kept == 0).reshape(-1, actions)
    rows = (np.arange(len(kept))[:, None] * actions + np.where(safe, np.arange(actions), safe.argmax(axis=1)[:, None]))[
        kept
    ].ravel()
    return matrix[rows][:, np.flatnonzero(kept)], rewards[rows]


def started():
    """Called when the model is built and solving begins. The benchmark puts its own function here."""


def storm(matrix, rewards, discount, horizon):
    """Topological value iteration. The discount is a chance of reaching the last state."""
    import stormpy
    from stormpy import datastructures, environments, models

    states = matrix.shape[1]
    actions = len(rewards) // states
    if discount < 1:
        matrix = discount * matrix + (1 - discount) * eye_array(states, format="csr")[[states - 1] * len(rewards)]
    matrix.sort_indices()
    entries = matrix.tocoo()
    builder = datastructures.SparseMatrixBuilder[float](0, 0, 0, False, True, 0)
    builder.add_next_values(
        entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), list(range(0, len(rewards), actions))
    )
    labels = models.StateLabeling(states)
    for name, state in (("init", 0), ("end", states - 1)):
        labels.add_label(name)
        labels.add_label_to_state(name, state)
    # At discount 1 Storm takes any loop to be worth +inf when maximising, so it minimises the cost.
    sign, formula = (1, 'Rmax=? [F "end"]') if discount < 1 else (-1, 'Rmin=? [F "end"]')
    paid = {"": models.SparseRewardModel[float](optional_state_action_reward_vector=(sign * rewards).tolist())}
    mdp = models.SparseMdp[float](models.SparseModelComponents[float](builder.build(), labels, paid))
    formula = stormpy.parse_properties(formula)[0]
    environment = stormpy.Environment()
    solver = environment.solver().min_max()
    solver.method = environments.MinMaxMethod.TOPOLOGICAL
    solver.precision = stormpy.Rational(TOLERANCE / horizon)
    solver.relative_termination_criterion = False
    started()
    began = time.perf_counter()
    result = stormpy.model_checking(mdp, formula, environment=environment)
    seconds = time.perf_counter() - began
    return sign * np.array(result.get_finite_value_vector()), seconds


def quantecon(matrix, rewards, discount, method="modified_policy_iteration", rounds=10**6):
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    states, actions = np.divmod(np.arange(len(rewards)), len(rewards) // matrix.shape[1])
    DiscreteDP(np.ones(1), csr_matrix([[1.0]]), 0.5, [0], [0]).solve(method)  # Compiles its kernels.
    problem = DiscreteDP(rewards, csr_matrix(matrix), discount, states, actions)
    started()
    began = time.perf_counter()
    result = problem.solve(method, epsilon=2 * TOLERANCE, max_iter=rounds)
    return result.v, time.perf_counter() - began


def mdpsolver(matrix, rewards, discount):
    import mdpsolver

    actions = len(rewards) // matrix.shape[1]
    spans = np.column_stack((matrix.indptr[:-1], matrix.indptr[1:])).reshape(-1, actions, 2).tolist()
    chances, columns = (
        [[flat[a:b] for a, b in state] for state in spans] for flat in (matrix.data.tolist(), matrix.indices.tolist())
    )
    problem = mdpsolver.model()
    problem.mdp(
        discount=discount, rewards=rewards.reshape(-1, actions).tolist(), tranMatProbs=chances, tranMatColumns=columns
    )
    started()
    problem.solve(algorithm="mpi", tolerance=2 * TOLERANCE)
    return np.array(problem.getValueVector()), problem.getRuntime() / 1000
