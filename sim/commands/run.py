"""What each command does: load what it names, and ask for the matching report."""

from dataclasses import replace
from pathlib import Path

from sim.agents.agent import Agent, Settings
from sim.agents.table import find_agent
from sim.analysis.summary import grid_of
from sim.analysis.tuning import Knob
from sim.commands.options import OVERRIDES, Options
from sim.commands.terminal import showing_progress
from sim.episode import Episode, parse_history
from sim.errors import InputError
from sim.exporting import EXHIBIT_ENDINGS, PLOT_ENDINGS, Exhibit, convert, ending_of, write_plot
from sim.formats.answers import read_answer, read_policy
from sim.formats.diagram_reader import read_diagram
from sim.library import find_example, shipped
from sim.loading import Overrides, load
from sim.picture.scene import Scene
from sim.picture.theme import THEMES
from sim.problem import Grid, Problem, Table
from sim.reports import marking, playing, racing, sensing, small_decisions, solving, tuning
from sim.reports.information import has_bounds, information_report, played_report
from sim.reports.report import Progress, Report, Sheet
from sim.simulation import play_out
from solvers.analysis.outcomes import presence
from solvers.arrays import Ints
from solvers.mdp.bellman import q_values
from solvers.mdp.methods import METHODS
from solvers.playout import AT_RANDOM
from solvers.pomdp.solve import SOLVERS
from solvers.sampling import stream_of


def overrides_of(options: Options) -> Overrides:
    return Overrides(**options.given(*OVERRIDES.replace("-", "_").split(), "max_steps"))


def _problem(options: Options, needs_goal: bool = True) -> Problem:
    return load(options.level, overrides_of(options), needs_goal)


def _hidden(options: Options, problem: Problem) -> bool:
    return bool(options.sensors) or (isinstance(problem, Table) and problem.has_sensors)


def _agent_names(options: Options, problem: Problem) -> list[str]:
    given = [options.agent] if isinstance(options.agent, str) else options.agent or []
    return [name for word in given for name in word.split(",") if name] or [
        "pomcp" if _hidden(options, problem) else "optimal"
    ]


def _agent(options: Options, problem: Problem) -> type[Agent]:
    first, *others = _agent_names(options, problem)
    if others:
        raise InputError("this command takes one agent")
    return find_agent(first)


def _settings(options: Options) -> Settings:
    return Settings(**options.given("simulations", "depth", "exploration", "seed"))


def _policy(options: Options, problem: Problem) -> Ints | None:
    if options.policy is None:
        return None
    return AT_RANDOM if options.policy.lower() == "random" else read_policy(Path(options.policy), problem)


def _refuse(options: Options, names: str, reason: str) -> None:
    for name in options.given(*names.split()):
        raise InputError(f"--{name.replace('_', '-')} {reason}")


def levels(options: Options, progress: Progress) -> Report:
    listed = [
        {"name": name, "title": (problem := load(str(path))).name, "about": problem.about}
        for name, path in shipped().items()
    ]
    return Report(
        "Shipped levels", [Sheet("", [(each["name"], each["about"]) for each in listed])], lambda: {"levels": listed}
    )


def solve(options: Options, progress: Progress) -> Report:
    problem = _problem(options)
    # Naming a method for a robot that sees asks for the model behind a .pomdp.
    seeing = options.given("iterations", "policy", "risk", "long_run") or (
        options.solver or "auto"
    ).lower() in METHODS.keys() - {"auto"}
    if options.sensors or (_hidden(options, problem) and not seeing):
        _refuse(options, "iterations policy risk long_run", "is for a robot that sees its state, not for --sensors")
        return sensing.bounds_report(
            problem, progress=progress, **options.given("solver", "seconds", "tolerance", "horizon", "seed", "output")
        )
    _refuse(options, "seconds output", "needs --sensors")
    if options.solver in SOLVERS.keys() - METHODS.keys():
        raise InputError(f"--solver {options.solver} needs --sensors")
    given = options.given("solver", "tolerance", "iterations", "horizon", "risk", "long_run")
    return solving.solve_report(problem, progress=progress, policy=_policy(options, problem), **given)


def simulate(options: Options, progress: Progress) -> Report:
    problem = _problem(options)
    agents = {name: find_agent(name) for name in _agent_names(options, problem)}
    return playing.simulate_report(
        problem, agents, _settings(options), progress=progress, **options.given("episodes", "jobs")
    )


def filter_(options: Options, progress: Progress) -> Report:
    return sensing.filter_report(_problem(options, needs_goal=False), **options.given("history", "particles", "seed"))


def learn(options: Options, progress: Progress) -> Report:
    return solving.learn_report(
        _problem(options),
        progress=progress,
        **options.given("method", "episodes", "seed", "step_size", exploration="epsilon"),
    )


def race(options: Options, progress: Progress) -> Report:
    return racing.race_report(_problem(options), progress=progress, **options.given("seconds"))


def analyze(options: Options, progress: Progress) -> Report:
    problem = _problem(options)
    if options.between and options.between[0] >= options.between[1]:
        raise InputError("--between takes the low end first")
    wanted = bool(options.thresholds or options.between)
    return playing.outcomes_report(
        problem, _policy(options, problem), thresholds=wanted, between=options.between, progress=progress
    )


def information(options: Options, progress: Progress) -> Report:
    problem, history = _problem(options), options.history or ""
    belief = sensing.belief_after(problem, history)[0]
    if options.agent or options.episodes or not has_bounds(problem):
        _refuse(options, "seconds", "is for proven bounds, and here sensors are compared by play; give --episodes")
        agent, given = find_agent(options.agent or "most-likely"), options.given("episodes")
        return played_report(problem, belief, _settings(options), agent, progress=progress, **given)
    action = parse_history(problem, history)[-1][0] if history.strip() else 0
    return information_report(problem, belief, action, progress=progress, **options.given("curve", "seconds"))


def stress(options: Options, progress: Progress) -> Report:
    problem = _problem(options)
    return playing.stress_report(
        problem, _agent(options, problem), _settings(options), progress=progress, **options.given("episodes")
    )


def tune(options: Options, progress: Progress) -> Report:
    if options.data:
        given = options.given("length", "noise", "at", "minimise", "acquisition", "seed")
        return small_decisions.posterior_report(options.data, **given)
    if not options.level:
        raise InputError("give a LEVEL to tune on, or --data")
    problem = _problem(options)
    knobs = [Knob.parse(text) for text in options.vary or ["exploration=0.02:3"]]
    if len({knob.name for knob in knobs}) < len(knobs):
        raise InputError("--vary names a setting twice")
    agent = (
        _agent(options, problem) if options.agent or options.vary or _hidden(options, problem) else find_agent("uct")
    )
    given = options.given("trials", "episodes", "objective", "minimise", "acquisition", "jobs")
    return tuning.tune_report(problem, agent, _settings(options), knobs, progress=progress, **given)


def bandit(options: Options, progress: Progress) -> Report:
    return small_decisions.bandit_report(
        progress=progress, **options.given("arms", "rounds", "runs", "epsilon", "seed")
    )


def decide(options: Options, progress: Progress) -> Report:
    return small_decisions.decide_report(*read_diagram(find_example(options.file or "test-then-treat")))


def check(options: Options, progress: Progress) -> Report:
    grid = grid_of(_problem(options), "checking a table")
    return marking.check_report(grid, read_answer(Path(options.answer), grid.level), options.sweep)


def convert_(options: Options, progress: Progress) -> Report:
    problem = _problem(options, needs_goal=False)
    if isinstance(problem, Grid) and problem.lost and options.out.lower().endswith(("yaml", "yml")):
        raise InputError("a level file cannot hold --lost; erase its start cells instead")
    convert(problem, Path(options.out))
    return _written(options.out)


def _written(path: str) -> Report:
    return Report(f"Wrote {path}", [], lambda: {"written": path})


def export(options: Options, progress: Progress) -> Report:
    ending_of(Path(options.out), EXHIBIT_ENDINGS)
    _exhibit(options, progress).write(Path(options.out), progress)
    return _written(options.out)


def _exhibit(options: Options, progress: Progress) -> Exhibit:
    problem = _problem(options)
    show = solving.pick("thing to show", options.show or "values", dict.fromkeys(("values", "policy", "q", "visits")))
    solver = solving.pick("solver", options.solver or "vi", METHODS)
    animated = options.out.lower().endswith(".gif")
    solution = solving.solution_of(
        problem, options.solver or "auto", iterations=None if animated else options.iterations, progress=progress
    )
    if solution.shortfall:
        raise InputError(f"the solver stopped short: {solution.shortfall}", problem.name)
    scene = Scene(
        problem,
        solution.values,
        policy=solution.policy,
        q=q_values(problem.model, solution.values) if show == "q" else None,
    )
    if show == "visits":
        scene = replace(
            scene, heat=presence(problem.model.following(solution.policy), problem.step_limit), meaning="visits"
        )
    episode = None
    if options.episode or options.agent or options.sensors:
        agent = _agent(options, problem)(problem, _settings(options), solving.watching(progress, "Preparing the agent"))
        episode = Episode(problem, stream_of(options.seed or 0), believes=not agent.sees)
        play_out(agent, episode, lambda: progress(None, "Playing"))
        scene = scene if agent.sees else Scene(problem, problem.model.start, "belief", chances=True)
    theme = solving.pick("theme", options.theme or "light", THEMES)
    return Exhibit(
        scene, METHODS[solver].method, episode.moves if episode else None, show == "policy", options.iterations, theme
    )


_EVERY = (
    levels,
    solve,
    simulate,
    filter_,
    learn,
    race,
    analyze,
    information,
    stress,
    tune,
    bandit,
    decide,
    check,
    convert_,
    export,
)
RUNNERS = {runner.__name__.rstrip("_"): runner for runner in _EVERY}


def run(options: Options) -> Report:
    if options.plot:
        ending_of(options.plot, PLOT_ENDINGS)
    with showing_progress() as progress:
        report = RUNNERS[options.command](options, progress)
    if options.plot:
        write_plot(report, options.plot)
    return report
