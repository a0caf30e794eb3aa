"""Reports that need no level: bandits, influence diagrams, and a Gaussian process on given data."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from sim.picture.chart import Chart, Series
from sim.reports.report import Block, Progress, Report, Sheet, silent
from sim.reports.solving import pick
from sim.reports.tuning import posterior_chart
from sim.sums import plain, signed
from solvers.analysis.bandit import ARMS, RULES, regret
from solvers.analysis.gaussian_process import ACQUISITIONS, Process, expected_improvement
from solvers.analysis.influence import Diagram, best_strategy, is_possible, observing
from solvers.arrays import floats

_MOST_RULES = 10_000
_MOST_CHECKED = 200


def bandit_report(
    arms: Sequence[float] = ARMS,
    *,
    rounds: int = 5000,
    runs: int = 200,
    epsilon: float = 0.1,
    seed: int = 0,
    progress: Progress = silent,
) -> Report:
    results = {}
    for place, (name, rule) in enumerate(RULES.items()):

        def watch(turn: int, place: int = place, title: str = rule.title) -> None:
            progress((place + turn / rounds) / len(RULES), title)

        results[name] = regret(floats(arms), name, rounds=rounds, runs=runs, seed=seed, epsilon=epsilon, watch=watch)
    rows = [
        (RULES[name].title, f"{each.mean[-1]:.1f} ± {each.stderr[-1]:.1f}", *(f"{pulls:.0f}" for pulls in each.pulls))
        for name, each in results.items()
    ]
    turns = np.unique(np.linspace(1, rounds, 200).round().astype(int))
    blocks: list[Block] = [
        Sheet("", rows, ("rule", "regret ± error", *(f"pulls of {plain(arm)}" for arm in arms))),
        Chart(
            "Regret so far",
            tuple(Series(RULES[name].title, turns, each.mean[turns - 1]) for name, each in results.items()),
            "pulls",
        ),
        *(f"{rule.title}: {rule.explanation}" for rule in RULES.values()),
    ]
    rules = {
        name: {"regret": each.mean[-1], "stderr": each.stderr[-1], "pulls": each.pulls, "curve": each.mean[turns - 1]}
        for name, each in results.items()
    }
    return Report(
        f"{len(arms)} arms, {rounds:,} pulls, the mean of {runs:,} runs",
        blocks,
        lambda: {"arms": arms, "turns": turns, "rules": rules},
    )


def decide_report(name: str, diagram: Diagram) -> Report:
    strategy, worth = best_strategy(diagram), observing(diagram)
    blocks: list[Block] = [Sheet("", [("Expected utility", signed(strategy.utility, 6))])]
    policy: dict[str, list[dict[str, Any]]] = {}
    for decision, rule in strategy.rules.items():
        cases = zip(
            product(*(diagram.values[each] for each in rule.variables)),
            rule.table.ravel()[:_MOST_RULES].tolist(),
            strict=False,
        )
        rows = [(*case, diagram.values[decision][int(choice)]) for case, choice in cases]
        if len(rows) <= _MOST_CHECKED:
            rows = [row for row in rows if is_possible(diagram, dict(zip(rule.variables, row, strict=False)))]
        policy[decision] = [{"when": dict(zip(rule.variables, row, strict=False)), "choose": row[-1]} for row in rows]
        blocks.append(Sheet(f"Decide {decision}", rows, (*(f"if {each} is" for each in rule.variables), "choose")))
    blocks.append(
        Sheet(
            "What observing would add",
            [(*pair, signed(value, 4)) for pair, value in worth.items()],
            ("variable", "before deciding", "worth"),
        )
    )
    information = [
        {"variable": variable, "before": decision, "worth": value} for (variable, decision), value in worth.items()
    ]
    return Report(
        name, blocks, lambda: {"expected_utility": strategy.utility, "policy": policy, "information": information}
    )


def posterior_report(
    trials: Sequence[tuple[float, float]],
    *,
    length: float = 1.0,
    noise: float = 0.01,
    at: float | None = None,
    minimise: bool = False,
    acquisition: str = "ei",
    seed: int = 0,
) -> Report:
    """With a prior of mean 0 and variance 1."""
    x, y = floats(trials).T
    process = Process(x[:, None], y, length, noise)
    aimed = process.negated() if minimise else process
    points = np.linspace(x.min(), x.max(), 401)[:, None]
    promise = ACQUISITIONS[pick("acquisition", acquisition, ACQUISITIONS)](aimed, points, np.random.default_rng(seed))
    following = float(points[promise.argmax(), 0])
    point = floats([[following if at is None else at]])
    mean, deviation = process.posterior(point)
    data = {
        "at": point[0, 0],
        "mean": mean[0],
        "deviation": deviation[0],
        "expected_improvement": expected_improvement(aimed, point)[0],
        "next": following,
    }
    facts = [(key.replace("_", " ").capitalize(), signed(value, 4)) for key, value in data.items()]
    return Report(
        "Gaussian process",
        [Sheet("", facts), posterior_chart(process, points, points[:, 0], x, following, "x")],
        lambda: data,
    )
