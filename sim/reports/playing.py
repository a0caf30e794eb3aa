"""Reports on agents at play: comparisons, outcomes and rare failures."""

from typing import Any

import numpy as np

from sim.agents.agent import Agent, Settings
from sim.analysis import stress as stressing
from sim.analysis.summary import NEVER, endings, grid_of, step_reward_thresholds
from sim.episode import describe, narrate
from sim.errors import counted
from sim.picture.chart import Chart, Series, histogram
from sim.problem import STEP_LIMIT, Grid, Problem
from sim.reports.report import Block, Progress, Replay, Report, Sheet, silent
from sim.reports.solving import watching
from sim.simulation import Results, margin, simulate
from sim.sums import infinity_notes, percent, plain, signed
from solvers.analysis.outcomes import flow, returns
from solvers.arrays import Floats, Ints
from solvers.mdp.solve import solve

_WORST = 0.05
_MOST_ATOMS = 2000
_MOST_LISTED = 60


def default_episodes(agent: type[Agent]) -> int:
    return 100 if agent.searches else 1000


def ending_title(problem: Problem, name: str) -> str:
    if name in (NEVER, STEP_LIMIT):
        return "Never ends" if name == NEVER else "Cut short"
    if not isinstance(problem, Grid):
        return f"Ends at {name}"
    return f"Ends at {problem.level.tiles[name].label or {'G': 'the goal', 'P': 'a pit'}.get(name, name)}"


def interval(samples: Floats) -> str:
    """The mean, and the margin of its 95% confidence interval."""
    mean, reach = float(samples.mean()), margin(samples)
    decimals = 1 if reach >= 3 else 3
    return f"{signed(mean, decimals)} ± {signed(reach, decimals)}" if len(samples) > 1 else signed(mean)


def simulate_report(
    problem: Problem,
    agents: dict[str, type[Agent]],
    settings: Settings,
    *,
    episodes: int | None = None,
    jobs: int | None = None,
    progress: Progress = silent,
) -> Report:
    count = episodes or min(map(default_episodes, agents.values()))
    results: dict[str, Results] = {}
    for place, (name, kind) in enumerate(agents.items()):
        agent = kind(problem, settings, watching(progress, f"Preparing {name}"))

        def watch(done: int, place: int = place, name: str = name) -> None:
            progress(
                (place + done / count) / len(agents),
                f"{name}: {done:,} of {count:,} episodes",
                (lambda: _comparison(problem, dict(results))) if results else None,
            )

        results[name] = simulate(agent, count, seed=settings.seed, jobs=jobs, watch=watch)
    return _comparison(problem, results)


def _comparison(problem: Problem, results: dict[str, Results]) -> Report:
    first, rows = next(iter(results.values())), []

    for name, each in results.items():
        ends = (f"{ending} {percent(times / len(each.returns))}" for ending, times in each.endings.items())
        row = {"agent": name, "return (95%)": interval(each.returns)}
        if len(results) > 1:
            row["less the first's"] = "" if each is first else interval(each.returns - first.returns)
        row["moves"], row["ms a move"] = plain(each.moves.mean(), 3), plain(1e3 * each.seconds_per_move, 2)
        row["endings"] = ", ".join(ends)
        rows.append(list(row.values()))
    shares = np.linspace(0, 1, min(len(first.returns), 300))
    chart = Chart(
        "Returns, from the worst episode to the best",
        tuple(Series(name, shares, np.quantile(each.returns, shares)) for name, each in results.items()),
        "share of episodes",
    )
    notes = [
        f"The step limit of {problem.step_limit:,} moves cut {each.endings[STEP_LIMIT]:,} "
        f"of {name}'s episodes short; their returns are only those so far."
        for name, each in results.items()
        if STEP_LIMIT in each.endings
    ]

    def numbers(name: str, each: Results) -> dict[str, Any]:
        figures = {
            key: getattr(each, key)
            for key in ("mean", "stderr", "endings", "simulations_per_second", "seconds_per_move")
        }
        return {"agent": name, **figures, "episodes": len(each.returns), "moves": float(each.moves.mean())}

    def data() -> dict[str, Any]:
        entries = [numbers(name, each) for name, each in results.items()]
        return {**entries[0], "agents": entries, "notes": notes}

    title = f"{problem.name}: {counted(len(first.returns), 'episode')}"
    if len(results) > 1:
        title += ", with the same luck for every agent"
    return Report(title, [Sheet("", rows, list(row)), chart, *notes], data)


def outcomes_report(
    problem: Problem,
    policy: Ints | None = None,
    *,
    thresholds: bool = False,
    between: tuple[float, float] | None = None,
    progress: Progress = silent,
) -> Report:
    """Under the optimal policy, or else the given one; an empty one stands for choosing at random."""
    model = problem.model
    solution = solve(model, watch=watching(progress)) if policy is None else None
    policy = solution.policy if solution else policy
    chain = model.following(policy) if policy is not None and len(policy) else model.at_random()
    solution = solution or solve(chain, watch=watching(progress))
    visits = flow(chain)
    chances = endings(problem, visits)
    spread = returns(chain, solution.values, lambda done: progress(done, "Following every return"))
    cutoff, tail = spread.worst(_WORST)
    facts = [
        (ending_title(problem, name), f"{chance:.6g}") for name, chance in chances.items() if chance or name != NEVER
    ]
    facts += [("Expected moves", signed(visits.moves, 6)), ("Expected return", signed(solution.start_value, 6))]
    facts += [("The worst 5% earn at most", signed(cutoff, 4)), ("and on average", signed(tail, 4))]
    shown = (np.cumsum(spread.chance) > 1e-4) & (np.cumsum(spread.chance[::-1])[::-1] > 1e-4)
    chart = Chart(
        "Chance of each return",
        (histogram("", spread.value[shown], spread.chance[shown], 60),),
        "return",
        marks=((cutoff, "worst 5%"),),
    )
    blocks: list[Block] = [Sheet("", facts), chart, *infinity_notes(problem, solution.values)]
    more: dict[str, Any] = {}
    if thresholds:
        more["thresholds"] = found = []
        for threshold in step_reward_thresholds(grid_of(problem, "a step reward"), between):
            found.append(threshold)
            progress(None, f"{len(found)} thresholds, up to {threshold:.4g}", lambda: Report(problem.name, blocks))
        blocks.append(_threshold_note(found))

    def data() -> dict[str, Any]:
        starts = np.arange(0, len(spread.value), -(-len(spread.value) // _MOST_ATOMS))
        chance = np.add.reduceat(spread.chance, starts)
        atoms = np.column_stack((np.add.reduceat(spread.chance * spread.value, starts) / chance, chance))
        worst = {"share": _WORST, "value_at_risk": cutoff, "mean": tail}
        return {
            "endings": chances,
            "expected_moves": visits.moves,
            "expected_return": solution.start_value,
            "worst": worst,
            "returns": atoms,
            **more,
        }

    return Report(problem.name, blocks, data)


def _threshold_note(found: list[float]) -> str:
    if not found:
        return "The policy is the same at every step reward in the range."
    listed, unlisted = ", ".join(signed(each, 4) for each in found[:_MOST_LISTED]), len(found) - _MOST_LISTED
    return f"The policy changes at these step rewards: {listed}" + (f" and {unlisted:,} more." if unlisted > 0 else ".")


def stress_report(
    problem: Problem, kind: type[Agent], settings: Settings, *, episodes: int | None = None, progress: Progress = silent
) -> Report:
    count = episodes or (500 if kind.searches else stressing.EPISODES)
    agent = kind(problem, settings, watching(progress, "Preparing the agent"))
    found = stressing.stress(
        agent, count, seed=settings.seed, watch=lambda done: progress(done / count, "Provoking failures")
    )
    facts = [
        ("Chance of failing", f"{found.probability:.4g}"),
        ("Standard error", f"{found.stderr:.2g}"),
        ("Episodes", f"{count:,}"),
        ("Failures behind the estimate", f"{found.failures:,}"),
    ]
    notes, failure = [], found.likeliest
    if not found.failures:
        notes.append("No failure was seen. That is no proof that none can happen.")
    elif found.effective < 30:
        notes.append(
            "Few failures carry the estimate, so neither it nor its standard error can be trusted; run more episodes."
        )
    blocks: list[Block] = [Sheet("", facts), *notes]
    if failure:
        which = "The likeliest failure" if failure.proven else "The likeliest failure found"
        title = f"{which} has chance {np.exp(failure.log_chance):.3g}"
        rows = [
            (
                str(number),
                problem.state_name(move.origin),
                narrate(problem, move),
                problem.sensing.text(move.reading) if move.reading else "",
            )
            for number, move in enumerate(failure.moves, 1)
        ]
        blocks += [
            Replay("Replay the likeliest failure", failure.moves),
            Sheet(title, rows, ("move", "from", "what happened", "" if agent.sees else "reading")),
        ]
    data = {
        **{key: getattr(found, key) for key in ("probability", "stderr", "episodes", "failures")},
        "likeliest": failure and [describe(problem, move) for move in failure.moves],
        "likeliest_probability": failure and float(np.exp(failure.log_chance)),
        "notes": notes,
    }
    return Report(f"{problem.name}: {kind.title}", blocks, lambda: data)
