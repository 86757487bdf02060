"""Time every command and its Python call beside a peer or a floor, as Markdown tables."""

import argparse
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

MODULES = (
    "startup",
    "describing",
    "descriptors",
    "archive",
    "keeping",
    "validation",
    "reading",
    "recognition",
    "search",
    "identifying",
    "display",
)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help=f"any of {', '.join(MODULES)}")
    parser.add_argument("--quick", action="store_true", help="tiny inputs, to see that it all runs")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="make and reuse inputs here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench((arguments.keep or Path(scratch)).resolve(), arguments.quick)
        bench.folder.mkdir(parents=True, exist_ok=True)
        for name in arguments.modules or MODULES:
            print(f"\n### {name.capitalize()}\n")
            print("| Job | Seconds | Peak MB | Beside | Seconds | Ratio | Target |")
            print("|---|--:|--:|---|--:|--:|---|")
            import_module(f"benchmarks.{name}").run(bench)
    if bench.missed and not bench.quick:
        sys.exit(f"missed: {'; '.join(bench.missed)}")


if __name__ == "__main__":
    main()
