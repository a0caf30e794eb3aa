"""Two seconds of `solve` on public POMDPs, against the bounds that C++ SARSOP had after up to ten."""

import csv

from benchmarks.common import PUBLIC, header, row, wanted
from sim import api


def main():
    header("model", "lower", "upper", "SARSOP's lower", "its upper", "its seconds", "seconds to reach its lower")
    with (PUBLIC / "pomdp" / "reference.csv").open() as file:
        for theirs in csv.DictReader(file):
            if theirs["lower"] and wanted(theirs["file"]):
                ours = api.solve_sensors(api.load(PUBLIC / "pomdp" / theirs["file"]), seconds=2)
                low, high = float(theirs["lower"]), float(theirs["upper"])
                # SARSOP printed six digits.
                assert float(f"{ours.lower:.6g}") <= high and float(f"{ours.upper:.6g}") >= low
                reached = next(
                    (f"{seconds:.3f}" for seconds, lower, _ in ours.history if float(f"{lower:.6g}") >= low),
                    "not reached",
                )
                row(
                    theirs["file"].removesuffix(".pomdp"),
                    f"{ours.lower:.6g}",
                    f"{ours.upper:.6g}",
                    theirs["lower"],
                    theirs["upper"],
                    theirs["seconds"],
                    reached,
                )


if __name__ == "__main__":
    main()
