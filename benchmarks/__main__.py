"""Run the benchmarks: python -m benchmarks [PART ...]."""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from annealkit.cli.process import command_process

PARTS = (
    "loops",
    "study",
    "mapping",
    "mapping_scale",
    "ordinal",
    "clustering",
    "clustering_scale",
    "wide",
    "size_limits",
    "sparse",
    "own_criterion",
    "medoids",
    "reading",
    "first_use",
    "interfaces",
)


@command_process()
def main() -> None:
    parser = argparse.ArgumentParser("make bench ARGS=", description="Measure the speed targets.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--data", type=Path, help="a folder of further data sets, as CSV files")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")

    from benchmarks.scorecard import Scorecard

    card = Scorecard(arguments.data)
    for part in arguments.parts or PARTS:
        import_module(f"benchmarks.{part}").measure(card)
    sys.exit(card.finish())


if __name__ == "__main__":
    main()
