"""The runtime beside stock LibTorch and Python. Each run is a process of its own."""

import contextlib
import math
import os
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from .hosts import Hosts, timed
from .table import Row, seconds

HEADER = "| Work | nntidy | The other | Result | Target |\n|---|---|---|---|---|"
PYTHON = [sys.executable, "-P", str(Path(__file__).with_name("pytorch.py"))]
TWO_RANKS = [sys.executable, "-P", str(Path(__file__).with_name("ranks.py"))]


@dataclass
class Sample:
    seconds: float
    result: float
    megabytes: float


def take_turns(commands: Sequence[Sequence[str]], repeats: int) -> list[list[Sample]]:
    samples: list[list[Sample]] = [[] for _ in commands]
    for _ in range(repeats):
        for command, record in zip(commands, samples, strict=True):
            run = timed(command, (0,))
            time, result = map(float, run.output.splitlines()[-1].split())
            record.append(Sample(time, result, run.megabytes))
    return samples


def speedup(ours: list[Sample], theirs: list[Sample]) -> float:
    """The median of the ratios of runs that were next to each other."""
    return statistics.median(b.seconds / a.seconds for a, b in zip(ours, theirs, strict=True))


def speed(work: str, ours: list[Sample], theirs: list[Sample], target: float = 0) -> Row:
    times = speedup(ours, theirs)
    mine, other = (seconds(statistics.median(s.seconds for s in each)) for each in (ours, theirs))
    wanted = f"{target:g}x" if target else ""
    return Row(work, mine, other, f"{times:.2f}x the speed", wanted, times >= target)


def training(program: str, rows: int, repeats: int) -> Iterator[Row]:
    commands = [[program, way, str(rows)] for way in ("fit", "stock", "passes")]
    fit, stock, passes, python = take_turns([*commands, [*PYTHON, "train", str(rows)]], repeats)
    assert math.isclose(fit[0].result, python[0].result, abs_tol=1e-4), (fit, python)
    yield speed(f"Training on {rows} rows, against stock LibTorch", fit, stock, 1.3)
    yield speed("Against Python", fit, python)
    bare, over = speed("Against forward and backward alone", fit, passes), speedup(passes, fit)
    yield replace(bare, result=f"{over:.2f}x the time", target="at most 1.25x", met=over <= 1.25)

    steps = 3 * math.ceil(rows / 64)
    wait = str(round(4e6 * statistics.median(s.seconds for s in fit) / steps))
    four, none = take_turns([[*commands[0], workers, wait] for workers in "40"], repeats)
    assert four[0].result == none[0].result == fit[0].result, (four, none)
    yield speed("Four workers against none, on data that waits four steps", four, none, 3.5)

    pair = [[*TWO_RANKS, *commands[0]], [*TWO_RANKS, *PYTHON, "parallel", str(rows)]]
    ours, theirs = take_turns(pair, repeats)
    assert math.isclose(ours[0].result, theirs[0].result, abs_tol=1e-4), (ours, theirs)
    yield speed("Two processes, against `DistributedDataParallel`", ours, theirs, 1)


def reading(program: str, megabytes: int, repeats: int) -> Iterator[Row]:
    timed([*PYTHON, "write", str(megabytes)], (0,))
    # Or the first reads would share the machine with the writing out.
    os.sync()
    for verb, way, name in (
        ("Reading", "read", "state.pt"),
        ("Reading", "read", "state.safetensors"),
        ("Mapping", "map", "state.safetensors"),
    ):
        ours, python = take_turns([[program, way, name], [*PYTHON, "read", name]], repeats)
        assert math.isclose(ours[0].result, python[0].result), (ours, python)
        yield speed(
            f"{verb} {megabytes} MB of `{Path(name).suffix}`, against Python", ours, python, 1
        )
        mine, other = (max(s.megabytes for s in each) for each in (ours, python))
        share = f"{mine / megabytes:.2f}x the tensors"
        yield Row(
            "Its peak memory",
            f"{mine:.0f} MB",
            f"{other:.0f} MB",
            share,
            "under 1.2x",
            mine < 1.2 * megabytes,
        )


def measure(hosts: Hosts, rows: int, megabytes: int, repeats: int) -> Iterator[Row]:
    program = str(hosts.build.resolve() / "runtime/nntidy-runtime-bench")
    with contextlib.chdir(hosts.scratch):
        yield from training(program, rows, repeats)
        yield from reading(program, megabytes, repeats)
