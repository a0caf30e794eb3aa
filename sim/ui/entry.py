"""The program's entry point. Heavy modules are imported only once a command needs them."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from sim.commands.options import Options, parse
from sim.errors import InputError
from solvers.errors import Unsuitable

if TYPE_CHECKING:
    from sim.reports.report import Report

DONE, FELL_SHORT, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def main(words: Sequence[str] | None = None) -> int:
    atexit.register(gc.freeze)  # Collecting numba's objects on the way out would take a fifth of a second.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _run(parse(sys.argv[1:] if words is None else words))
    except (InputError, Unsuitable) as error:
        print("slipgrid: " + "".join(filter(str.isprintable, str(error))), file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("slipgrid: interrupted", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return DONE


def _run(options: Options) -> int:
    from sim.commands.terminal import print_report, printable
    from sim.reports.report import strict_json
    from solvers.mdp.method import OutOfWork

    try:
        report = _report(options)
    except OutOfWork as error:
        print(f"slipgrid: {error}", file=sys.stderr)
        return FELL_SHORT
    if report is None:
        return DONE
    if options.json:
        print(strict_json(report.data()), flush=True)
    else:
        print_report(report)
    if report.failure:
        print(f"slipgrid: {printable(report.failure)}", file=sys.stderr)
    return FELL_SHORT if report.failure else DONE


def _report(options: Options) -> Report | None:
    if options.command == "window":
        from sim.ui.launch import launch

        return launch(options)

    from sim.commands.run import run

    return run(options)
