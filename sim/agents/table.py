"""The table of agents. The commands and the window offer whatever is listed here."""

from sim.agents.agent import Agent
from sim.agents.baselines import MostLikely, Optimal, Pbvi, Qmdp, Random, Reactive, Sarsop
from sim.agents.own import load_class
from sim.agents.planners import Despot, PlainPomcp, Pomcp, Pomcpow, Uct
from sim.errors import InputError, unknown

AGENTS: dict[str, type[Agent]] = {
    "optimal": Optimal,
    "uct": Uct,
    "random": Random,
    "pomcp": Pomcp,
    "pomcp-plain": PlainPomcp,
    "despot": Despot,
    "pomcpow": Pomcpow,
    "sarsop": Sarsop,
    "pbvi": Pbvi,
    "qmdp": Qmdp,
    "most-likely": MostLikely,
    "reactive": Reactive,
}


def find_agent(name: str) -> type[Agent]:
    if ".py:" in name.lower():
        return load_class(name)
    if name.lower() not in AGENTS:
        raise InputError(unknown("agent", name, [*AGENTS, "FILE.py:Class"]))
    return AGENTS[name.lower()]
