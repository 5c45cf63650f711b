import argparse
import tempfile
from collections.abc import Iterable
from pathlib import Path

from . import generated, overhead, programs, real, runtime
from .hosts import CORES, Hosts
from .table import HEADER, Row


def show(header: str, rows: Iterable[Row]) -> None:
    print(f"\n{header}", flush=True)
    for row in rows:
        print(row, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tools/dev bench",
        description="Measures the runtime beside stock LibTorch and Python, and the checker "
        "beside clang-tidy --load with the same checks.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--files", type=int, default=50, help="files in the generated project")
    parser.add_argument("--size", type=int, default=50, help="classes or members before growth")
    parser.add_argument("--repeats", type=int, default=7, help="runs of which the median counts")
    parser.add_argument("--against", type=Path, help="another build folder, for an unchanged file")
    parser.add_argument("--project", type=Path, help="measure this folder instead")
    parser.add_argument("--sample", type=int, default=20, help="its files to parse in full too")
    parser.add_argument("--overhead", action="store_true", help="measure the compiler and clangd")
    parser.add_argument(
        "--only", choices=("checker", "programs", "runtime"), help="measure one part"
    )
    parser.add_argument("--rows", type=int, default=8192, help="rows that the runtime trains on")
    parser.add_argument("--megabytes", type=int, default=1024, help="size of the files it reads")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="nntidy-bench-") as scratch:
        hosts = Hosts(options.build, Path(scratch), lenient=options.project is not None)
        print(f"On {CORES} cores:")
        if options.overhead:
            show(overhead.HEADER, overhead.measure(hosts, options.repeats))
            return
        if options.project:
            show(HEADER, real.measure(hosts, options.project.resolve(), options.sample))
            return
        if options.only in (None, "runtime"):
            show(
                runtime.HEADER,
                runtime.measure(hosts, options.rows, options.megabytes, options.repeats),
            )
        if options.only in (None, "checker"):
            sizes = (options.files, options.size, options.repeats)
            show(HEADER, generated.measure(hosts, *sizes, options.against))
        if options.only in (None, "programs"):
            show(programs.HEADER, programs.measure(hosts, options.files, options.repeats))


main()
