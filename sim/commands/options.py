"""Every command and option. This imports nothing heavy, so that `--help` and mistakes answer at once."""

import argparse
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from sim.errors import InputError, quoted, unknown
from sim.formats.text import MAX_NUMBER, number, whole

SOLVERS = "auto, vi, gauss-seidel, prioritized, pi, mpi, lp; with sensors only: auto, qmdp, fib, pbvi, sarsop, exact"
AGENTS = (
    "optimal, uct, random; with sensors only: pomcp, pomcp-plain, despot, "
    "pomcpow, sarsop, pbvi, qmdp, most-likely, reactive; or FILE.py:Class"
)
LEVEL = "a shipped level's name, a level file, .pomdp, .mdp, a Moving AI .map or .scen, a ROS map's .yaml, or gym:ID"

COMMANDS = {
    "levels": "list the shipped levels",
    "solve": "find the values and the best policy, with a proven error bound",
    "simulate": "play episodes, and compare agents",
    "filter": "track the belief through a history of moves and readings",
    "learn": "learn a policy from experience",
    "race": "run every exact method on one level",
    "analyze": "the exact chance of each ending, and the distribution of returns",
    "information": "what the position, one more reading and a better sensor are worth",
    "stress": "estimate the chance of a rare failure, and find the likeliest",
    "tune": "search settings with a Gaussian process",
    "bandit": "compare UCB1, Thompson sampling and ε-greedy",
    "decide": "solve an influence diagram",
    "check": "mark a table of values or arrows",
    "convert": "write a level as .yaml, .mdp or .pomdp",
    "export": "write a picture, an animation, a table or a trace",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")

    def option(
        self,
        name: str,
        read: Callable[[str], Any] | None,
        explanation: str,
        metavar: str | None,
        several: dict[str, str],
    ) -> None:
        """With no way to read a value, it is a switch."""

        def checked(text: str) -> Any:
            try:
                return read and read(text)
            except InputError as error:
                raise argparse.ArgumentTypeError(error.cause) from None

        kind: dict[str, Any] = {"type": checked, "metavar": metavar} if read else {"action": "store_true"}
        kind |= several
        self.add_argument(name, help=explanation.replace("%", "%%"), **kind)


def _between(low: float, high: float = MAX_NUMBER) -> Callable[[str], float]:
    return partial(number, what="it", low=low, high=high)


def _count(low: int, high: int) -> Callable[[str], int]:
    return partial(whole, what="it", low=low, high=high)


def _pair(read: Callable[[str], Any], form: str, separator: str = ",") -> Callable[[str], tuple[Any, Any]]:
    def pair(text: str) -> tuple[Any, Any]:
        parts = re.split(separator, text.strip("[]() "))
        if len(parts) != 2:
            raise InputError(f"write it as {form}, not {quoted(text)}")
        return read(parts[0]), read(parts[1])

    return pair


def _several(read: Callable[[str], Any], most: int) -> Callable[[str], list[Any]]:
    def several(text: str) -> list[Any]:
        parts = text.replace(",", " ").split()
        if not 1 < len(parts) <= most:
            raise InputError(f"give from 2 to {most}")
        return [read(part) for part in parts]

    return several


_CHANCE = _between(0, 1)
_REAL = _between(-MAX_NUMBER)
_CELL = _pair(_count(0, 10**9), "ROW,COLUMN")
read_arms = _several(_CHANCE, 100)

# Each option once: how to read it, what it means, and what to call its value.
_OPTIONS: dict[str, tuple[Callable[[str], Any] | None, str, str | None]] = {
    "--discount": (_CHANCE, "override the discount γ", "γ"),
    "--slip": (_CHANCE, "override the chance of going sideways", "P"),
    "--step-reward": (_REAL, "override the reward of plain tiles", "R"),
    "--sensor-error": (_CHANCE, "override the sensor's error (a range sensor's noise)", "P"),
    "--start": (_CELL, "move the start", "R,C"),
    "--goal": (_CELL, "move the goal", "R,C"),
    "--lost": (None, "start anywhere", None),
    "--scen": (Path, "take the start and the goal from a Moving AI scenario file", "FILE"),
    "--scenario": (_count(1, 10**9), "which of its problems, from 1", "N"),
    "--cell-size": (_between(1e-9), "coarsen a ROS map to cells of this many metres", "M"),
    "--json": (None, "print one JSON object", None),
    "--plot": (Path, "also write the charts as .svg or .png", "FILE"),
    "--seed": (_count(0, 10**15), "the seed of all chance (0)", "N"),
    "--sensors": (None, "hide the robot's position", None),
    "--solver": (str, SOLVERS, "NAME"),
    "--tolerance": (_between(1e-300), "the error to prove (1e-6; with sensors only, 1e-3)", "E"),
    "--iterations": (_count(0, 10**7), "stop after this many sweeps", "K"),
    "--horizon": (_count(0, 10**6), "the values with this many steps to go", "H"),
    "--policy": (str, "evaluate this policy: `random`, or a file of arrows", "FILE"),
    "--risk": (_REAL, "maximise the expected −exp(−A · return); a positive A is timid", "A"),
    "--long-run": (None, "the best reward per step in the long run", None),
    "--seconds": (_between(1e-3), "how long to work", "T"),
    "--output": (Path, "write the alpha vectors", "FILE.alpha"),
    "--agent": (str, AGENTS, "NAME"),
    "--episodes": (_count(1, 10**8), "how many to play", "N"),
    "--max-steps": (_count(1, 10**8), "cut episodes at this many moves", "N"),
    "--simulations": (_count(1, 10**8), "of a tree search, for each move", "N"),
    "--depth": (_count(1, 10**5), "how many moves a simulation looks ahead", "N"),
    "--exploration": (_between(0), "a factor on the tree search's exploration (1)", "C"),
    "--jobs": (_count(1, 1024), "processes to use (one for each core)", "N"),
    "--history": (str, 'moves and readings, such as "up:1001 right:0011"', "TEXT"),
    "--particles": (_count(1, 10**7), "use a particle filter of this size", "N"),
    "--method": (str, "q-learning, sarsa, td, monte-carlo", "NAME"),
    "--epsilon": (_CHANCE, "the chance of a random action (0.1)", "P"),
    "--step-size": (_CHANCE, "a fixed learning rate (by default it shrinks)", "α"),
    "--thresholds": (None, "find the step rewards at which the policy changes", None),
    "--between": (_pair(_REAL, "LOW:HIGH", ":"), "the range to find them in", "LOW:HIGH"),
    "--curve": (None, "also bound the return at several sensor errors", None),
    "--vary": (
        str,
        "exploration, simulations, depth, discount, slip, step-reward or sensor-error; may be repeated",
        "NAME=LOW:HIGH",
    ),
    "--trials": (_count(1, 300), "how many settings to try (15)", "N"),
    "--objective": (str, "return, success, moves", "NAME"),
    "--minimise": (None, "seek the lowest, not the highest", None),
    "--acquisition": (str, "ei, ucb, thompson", "NAME"),
    "--data": (
        _several(_pair(_REAL, "X:Y", ":"), 1000),
        'in place of a level, trials already made: "0:1.8 1:0.7"',
        "TEXT",
    ),
    "--length": (_between(1e-9), "with --data, the kernel's length (1)", "L"),
    "--noise": (_between(1e-10), "with --data, the noise variance (0.01)", "V"),
    "--at": (_REAL, "with --data, where to give the posterior", "X"),
    "--arms": (read_arms, "each arm's chance of paying (0.2,0.55,0.5,0.8)", "P,P,…"),
    "--rounds": (_count(1, 10**7), "pulls in a run (5000)", "N"),
    "--runs": (_count(1, 10**5), "runs to average (200)", "N"),
    "--sweep": (_count(0, 10**6), "the table is the one after this many sweeps", "K"),
    "--show": (str, "values, policy, q, visits", "WHAT"),
    "--episode": (None, "export an episode: a .gif of it, or its trace as .csv or .json", None),
    "--theme": (str, "light, dark", "NAME"),
    "--headless": (None, "run the window's code with no display", None),
    "--script": (Path, "with --headless, the steps to take", "FILE"),
    "--screenshot": (Path, "with --headless, write the last frame", "PNG"),
    "--size": (_pair(_count(1, 8192), "WIDTHxHEIGHT", "[xX×]"), "of the window, from 1024x640", "WxH"),
    "--scale": (_between(1, 4), "pixels for each point, if the screen's density is not detected", "S"),
}
OVERRIDES = "discount slip step-reward sensor-error start goal lost scen scenario cell-size"
_PLAY = "agent episodes seed max-steps simulations depth exploration"

# Each command's arguments, and its options.
_USAGE = {
    "window": ("level?", f"sensors seed agent theme size scale headless script screenshot {OVERRIDES}"),
    "levels": ("", ""),
    "solve": (
        "level",
        f"solver tolerance iterations horizon policy risk long-run sensors seconds output seed plot {OVERRIDES}",
    ),
    "simulate": ("level?", f"{_PLAY} jobs sensors plot {OVERRIDES}"),
    "filter": ("level", f"history particles seed {OVERRIDES}"),
    "learn": ("level", f"method episodes seed epsilon step-size max-steps plot {OVERRIDES}"),
    "race": ("level", f"seconds plot {OVERRIDES}"),
    "analyze": ("level", f"thresholds between policy plot {OVERRIDES}"),
    "information": ("level", f"history curve seconds {_PLAY} plot {OVERRIDES}"),
    "stress": ("level", f"{_PLAY} sensors {OVERRIDES}"),
    "tune": (
        "level?",
        f"vary trials objective minimise acquisition {_PLAY} jobs sensors data length noise at plot {OVERRIDES}",
    ),
    "bandit": ("", "arms rounds runs epsilon seed plot"),
    "decide": ("file?", ""),
    "check": ("level answer", f"sweep {OVERRIDES}"),
    "convert": ("level out", OVERRIDES),
    "export": (
        "level out",
        f"show solver iterations episode sensors agent seed simulations max-steps theme {OVERRIDES}",
    ),
}
_ARGUMENTS = {
    "level": LEVEL,
    "file": "an influence diagram in YAML, or the name of a shipped one: test-then-treat, buy-a-sensor",
    "answer": "a file with a grid of values or arrows",
    "out": "the file to write; its ending picks the format",
}


class Options(argparse.Namespace):
    """An option that was not given, or that the command does not have, is None."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)

    def given(self, *names: str, **renamed: str) -> dict[str, Any]:
        """As keyword arguments, leaving out those that were not given."""
        values = {name: getattr(self, option) for name, option in ({name: name for name in names} | renamed).items()}
        return {name: value for name, value in values.items() if value is not None and value is not False}


def parse(words: Sequence[str]) -> Options:
    command, words = (words[0], words[1:]) if words and words[0] in COMMANDS else ("window", words)
    if command == "window":
        listing = "commands (each has its own --help):\n" + "\n".join(
            f"  {name:13}{text}" for name, text in COMMANDS.items()
        )
        about = "A simulator for decisions under uncertainty. With no command, it opens the window."
        parser = _Parser(
            prog="slipgrid",
            usage="slipgrid [COMMAND] [LEVEL] [options]",
            description=f"{about}\n\n{listing}",
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
    else:
        parser = _Parser(prog=f"slipgrid {command}", description=COMMANDS[command].capitalize() + ".")
    arguments, options = _USAGE[command]
    for argument in arguments.split():
        name = argument.rstrip("?")
        parser.add_argument(name, metavar=name.upper(), nargs="?" if argument != name else None, help=_ARGUMENTS[name])
    for name in (f"--{name}" for name in [*options.split(), "json"]):
        several = {"action": "extend", "nargs": "+"} if (name, command) == ("--agent", "simulate") else {}
        several = {"action": "append"} if name == "--vary" else several
        parser.option(name, *_OPTIONS[name], several)

    # argparse takes -1e-3 and -1/25 for options, but passes a real minus through.
    words = [f"−{word[1:]}" if re.match(r"-[\d.]", word) else word for word in words]
    known, extra = parser.parse_known_args(words)
    if command == "simulate" and known.level is None:  # The list of agents takes in a level that follows it.
        known.level = known.agent.pop() if len(known.agent or ()) > 1 else parser.error("a LEVEL is needed")
    if extra and command == "window" and known.level and not extra[0].startswith("-"):
        raise InputError(unknown("command", known.level, COMMANDS))
    if extra:
        parser.error(unknown("option", extra[0], (f"--{name}" for name in options.split())).rstrip("."))
    return Options(command=command, **vars(known))
