import argparse
import tempfile
from pathlib import Path

from . import generated, overhead, real
from .hosts import CORES, Hosts
from .table import HEADER


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tools/dev bench",
        description="Measures nntidy beside clang-tidy --load with the same checks.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--files", type=int, default=50, help="files in the generated project")
    parser.add_argument("--size", type=int, default=50, help="classes or members before growth")
    parser.add_argument("--repeats", type=int, default=7, help="runs of which the median counts")
    parser.add_argument("--project", type=Path, help="measure this folder instead")
    parser.add_argument("--sample", type=int, default=20, help="its files to parse in full too")
    parser.add_argument("--overhead", action="store_true", help="measure the compiler and clangd")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="nntidy-bench-") as scratch:
        hosts = Hosts(options.build, Path(scratch), lenient=options.project is not None)
        if options.overhead:
            rows = overhead.measure(hosts, options.repeats)
        elif options.project:
            rows = real.measure(hosts, options.project.resolve(), options.sample)
        else:
            rows = generated.measure(hosts, options.files, options.size, options.repeats)
        header = overhead.HEADER if options.overhead else HEADER
        print(f"On {CORES} cores:\n\n{header}", flush=True)
        for row in rows:
            print(row, flush=True)


main()
