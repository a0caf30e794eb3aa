"""What the benchmarks share."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
# A folder with `maps/` and `pomdp/` of public benchmark files. Rows that need them are left out where it is absent.
PUBLIC = Path(os.environ.get("SLIPGRID_PUBLIC_FILES", ROOT.parent / "shared"))


def row(*cells):
    """One line of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def wanted(name):
    """Words on the command line pick the rows whose names hold any of them."""
    return not sys.argv[1:] or any(word in name for word in sys.argv[1:])
