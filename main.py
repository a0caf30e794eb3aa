"""Run slipgrid from a checkout."""

import sys

from sim.ui.entry import main

if __name__ == "__main__":
    sys.exit(main())
