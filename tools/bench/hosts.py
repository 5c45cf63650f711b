"""Runs and times the two hosts."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
WARNING = re.compile(r"^(.+?):(\d+):(\d+): warning: .* \[(torch-[\w-]+)\]$", re.MULTILINE)


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str
    # The time of all its processes, added up.
    busy: float

    @property
    def findings(self) -> set[tuple[str, str, str, str]]:
        return {(os.path.realpath(f), *rest) for f, *rest in WARNING.findall(self.output)}

    @property
    def parsed_files(self) -> list[str]:
        """Those that nntidy's --verbose names."""
        return re.findall(r"^nntidy: (.+): (?:no )?precompiled", self.output, re.MULTILINE)


def together(runs: Sequence[Run], seconds: float) -> Run:
    output = "".join(run.output for run in runs)
    return Run(seconds, max(r.megabytes for r in runs), output, sum(r.busy for r in runs))


def median(runs: Sequence[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def timed(command: Sequence[str | Path], good: Sequence[int]) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        run = Run(seconds, usage.ru_maxrss / 1024, log.read(), seconds)
    if process.returncode not in good:
        sys.exit(f"{run.output}\nbench: {command[0]} exited with {process.returncode}")
    return run


@dataclass
class Hosts:
    build: Path
    scratch: Path
    # Whether files may fail to compile, as in a project whose dependencies are missing.
    lenient: bool = False

    @property
    def flags(self) -> list[str]:
        """A compile command for the LibTorch and the compiler of the build."""
        cache = (self.build / "CMakeCache.txt").read_text()
        settings = dict(re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE))
        torch = settings["NNTIDY_TORCH_INCLUDE"]
        folders = ["-isystem", torch, "-isystem", f"{torch}/torch/csrc/api/include"]
        return [settings["CMAKE_CXX_COMPILER"], "-std=c++20", *folders]

    def new_cache(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def nntidy(self, cache: Path, *words: str | Path) -> Run:
        command = [self.build / "bin/nntidy", "check", f"--cache-dir={cache}", f"-j{CORES}"]
        return timed([*map(str, command), *words], (0, 1, 2) if self.lenient else (0, 1))

    def clang_tidy(self, files: Sequence[Path], *options: str) -> Run:
        """One process a file, on as many cores as nntidy gets."""
        plugin = f"--load={self.build}/lib/nntidy-clang-tidy.so"
        command = [
            "clang-tidy",
            plugin,
            "--config={Checks: '-*,torch-*,-torch-advice-*'}",
            *options,
        ]
        good = (0, 1) if self.lenient else (0,)
        start = time.perf_counter()
        with ThreadPoolExecutor(CORES) as pool:
            runs = list(pool.map(lambda file: timed([*command, file], good), files))
        return together(runs, time.perf_counter() - start)


def require_same(what: str, first: Run, second: Run) -> None:
    if difference := first.findings ^ second.findings:
        sys.exit(f"bench: {what} disagree on {sorted(difference)}")
