"""How well, and how fast, the planners play with sensors only."""

import time

import numpy as np

from benchmarks.common import PUBLIC, header, row, wanted
from sim import api
from sim.agents.agent import Settings, Situation
from sim.agents.baselines import Qmdp
from sim.agents.planners import PlainPomcp, Pomcp
from sim.episode import Episode
from sim.simulation import simulate, standard_error
from solvers.sampling import stream_of
from solvers.search.guide import hopeful_guide, informed_guide, rehearse

RULES = "discount: 0.98\nstep_reward: -0.02\nslip: 0.2\n"
# Levels where information pays, kept out of the course and not tuned to.
UNSEEN = {
    "three doors": RULES
    + "sensor: {kind: count, error: 0.1}\ntiles: {P: {reward: -3}}\nmap: |\n  #P#G#P#P#\n  .........\n  #.#######\n",
    "far sign": RULES
    + (
        "sensor: {kind: none}\ntiles: {P: {reward: -3}, a: {signal: {a: 0.8}}, b: {signal: "
        "{b: 0.8}}}\nmap: |\n  G.P#P.G\n  #S###S#\n  #.###.#\n  #.###.#\n  #.###.#\n  #a###b#\n"
    ),
    "ring": RULES
    + (
        "sensor: {kind: walls, error: 0.2}\ntiles: {P: {reward: -2}}\nmap: |\n"
        "  ###P###\n  #.....#\n  #.###.#\n  P.###.G\n  #.###.#\n  #......\n  ###P###\n"
    ),
}


class GuideAlone(Qmdp):
    def __init__(self, planner):
        self.problem, self.policy = planner.problem, planner.guide.policy


def mean(samples):
    return f"{np.mean(samples):.3f} ± {standard_error(samples):.3f}"


def expected_return(agent, episodes):
    """Rewards are averaged over the belief, which leaves the mean as it is and removes most of the noise."""
    problem = agent.problem
    rewards = agent.problem.model.rewards()
    exits = np.nan_to_num(agent.problem.pomdp.ending)
    returns = []
    paid = rewards + problem.model.discount * (problem.model.matrix() @ exits).reshape(rewards.shape)
    moves, began = 0, time.perf_counter()
    for number in range(episodes):
        episode, total, weight = Episode(problem, stream_of(1), number), 0.0, 1.0
        while not episode.ending and weight > 1e-3:
            decision = agent.decide(Situation.of(episode))
            action = getattr(decision, "action", decision)
            total = total + weight * episode.belief @ paid[:, action]
            weight = weight * problem.model.discount
            episode.step(action)
        returns.append(total)
        moves += len(episode.moves)
    return np.array(returns), 1e3 * (time.perf_counter() - began) / moves


def play():
    problems = {name: (api.load(name), 150) for name in ("twin-rooms", "beep", "t-junction")} | {
        "tiger": (api.load("tiger"), 150)
    }
    problems |= {name: (api.from_text(text), 150) for name, text in UNSEEN.items()}
    if (PUBLIC / "pomdp").is_dir():
        problems["hallway2"] = (api.load(PUBLIC / "pomdp" / "hallway2.pomdp"), 15)
    header("level", "QMDP", "guide alone", "pomcp less its guide", "offline policy, 5 s", "gap closed", "ms a move")
    for name, (problem, episodes) in problems.items():
        planner = Pomcp(problem, Settings())
        guide, offline = planner.guide, api.solve_sensors(problem, seconds=5).policy
        myopic, alone, best = (
            guide.scale * rehearse(guide.pomdp, policy, stream_of(2), episodes=3000, weight=1e-4)
            for policy in (guide.hopeful, guide.policy, offline)
        )
        searched, milliseconds = expected_return(planner, episodes)
        added = searched - expected_return(GuideAlone(planner), episodes)[0]
        gap = best.mean() - myopic.mean()
        closed = (
            f"{(alone.mean() + added.mean() - myopic.mean()) / gap:.0%}" if gap > 3 * standard_error(best) else "no gap"
        )
        row(name, mean(myopic), mean(alone), mean(added), mean(best), closed, milliseconds)


def weak_guide():
    header("level", "weak guide alone", "with the search")
    for name in ("twin-rooms", "tiger"):
        problem = api.load(name)
        planner = Pomcp.__new__(Pomcp)
        planner.problem, planner.settings = problem, Settings(simulations=200)
        planner.guide = informed_guide(
            hopeful_guide(problem.model, problem.sensing.finite),
            stream_of(),
            work=int(name != "tiger"),
            rehearsed=False,
        )
        row(name, mean(expected_return(GuideAlone(planner), 100)[0]), mean(expected_return(planner, 100)[0]))


def scale():
    header("map, lost", "agent", "reached the goal", "moves", "ms a move", "seconds to the first move")
    for name, episodes in (("room-64-64-8", 24), ("warehouse-10-20-10-2-1", 12), ("den520d", 1)):
        for kind in (Qmdp, Pomcp):
            began = time.perf_counter()
            agent = kind(api.load(PUBLIC / "maps" / f"{name}-random-1.scen", lost=True), Settings())
            agent.decide(Situation.of(Episode(agent.problem, stream_of())))
            first = time.perf_counter() - began
            results = simulate(agent, episodes, seed=1)
            row(
                name,
                kind.title,
                f"{results.endings.get('G', 0)} of {episodes}",
                f"{results.moves.mean():.0f}",
                1e3 * results.seconds_per_move,
                first,
            )


def pomdp_py_rate():
    import pomdp_py
    from pomdp_py.problems.tiger.tiger_problem import make_tiger

    tiger = make_tiger()
    tiger.agent.set_belief(pomdp_py.Particles.from_histogram(tiger.agent.belief, num_particles=1000), prior=True)
    planner = pomdp_py.POMCP(
        max_depth=30,
        discount_factor=0.95,
        num_sims=10_000,
        planning_time=-1,
        exploration_const=110,
        rollout_policy=tiger.agent.policy_model,
    )
    began = time.perf_counter()
    planner.plan(tiger.agent)
    return 10_000 / (time.perf_counter() - began)


def search_speed():
    header("model", "million simulations a second")
    for name in ["tiger", *[PUBLIC / "pomdp" / "hallway2.pomdp"] * (PUBLIC / "pomdp").is_dir()]:
        agent = PlainPomcp(api.load(name), Settings(simulations=10_000, depth=30))
        row(agent.problem.name, simulate(agent, 2, jobs=1).simulations_per_second / 1e6)
    row("tiger, by pomdp-py", pomdp_py_rate() / 1e6)


if __name__ == "__main__":
    for part in (search_speed, play, weak_guide, *[scale] * (PUBLIC / "maps").is_dir()):
        if wanted(part.__name__):
            part()
