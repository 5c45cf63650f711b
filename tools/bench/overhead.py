"""What the checks add to the compiler and to clangd."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from . import generate
from .editor import Editor
from .hosts import Hosts, timed
from .table import Row, seconds

HEADER = "| Work | With the checks | Stock | Result | Target |\n|---|---|---|---|---|"


def ratio(work: str, ours: list[float], stock: list[float], target: float) -> Row:
    """The two took turns, so each pair ran on the machine as it then was."""
    times = statistics.median(a / b for a, b in zip(ours, stock, strict=True))
    mine, theirs = statistics.median(ours), statistics.median(stock)
    return Row(work, seconds(mine), seconds(theirs), f"{times:.3f}x", f"{target}x", times <= target)


def compile_times(hosts: Hosts, file: Path, repeats: int) -> Row:
    command = [*hosts.flags, "-c", str(file), "-o", str(file.with_suffix(".o"))]
    plugin = f"-fplugin={hosts.build}/lib/nntidy-clang.so"
    ours, stock = [], []
    for _ in range(repeats):
        stock.append(timed(command, (0,)).seconds)
        run = timed([*command, plugin], (0,))
        assert run.findings, run.output
        ours.append(run.seconds)
    return ratio("Compiling one file", ours, stock, 1.03)


def edit_times(hosts: Hosts, file: Path, repeats: int) -> Row:
    editors = [Editor([server], file) for server in (hosts.build / "bin/nntidy-clangd", "clangd")]
    times: list[list[float]] = [[], []]
    for _ in range(3 * repeats):
        for editor, record in zip(editors, times, strict=True):
            start = time.perf_counter()
            editor.edit(editor.text + "// An edit.\n")
            record.append(time.perf_counter() - start)
    assert any(each.get("code", "").startswith("torch-") for each in editors[0].diagnostics)
    for editor in editors:
        editor.close()
    return ratio("From an edit to its warnings in clangd", times[0], times[1], 1.2)


def measure(hosts: Hosts, repeats: int) -> Iterator[Row]:
    [file] = generate.project(hosts.scratch / "overhead", [generate.source()], hosts.flags)
    yield compile_times(hosts, file, repeats)
    yield edit_times(hosts, file, repeats)
