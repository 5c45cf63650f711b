"""The measurements on a project of the caller's."""

import random
from collections.abc import Iterator
from pathlib import Path

from .hosts import Hosts, require_same
from .table import Row, faster, seconds


def measure(hosts: Hosts, folder: Path, sample: int) -> Iterator[Row]:
    """Times nntidy on all of `folder`, and compares the hosts on a seeded sample."""
    cache = hosts.new_cache()
    cold = hosts.nntidy(cache, "--verbose", folder)
    warm = hosts.nntidy(cache, folder)
    parsed = sorted({Path(name).resolve() for name in cold.parsed_files})
    summary = cold.output.splitlines()[-1].removeprefix("nntidy: ")
    yield Row(f"{len(parsed)} files parsed, caches empty", seconds(cold.seconds), "", summary)
    yield Row("The same, nothing changed", seconds(warm.seconds), "", "")

    files = random.Random(0).sample(parsed, min(sample, len(parsed)))
    for result in cache.glob("*.result"):
        result.unlink()
    fast = hosts.nntidy(cache, *files)
    full = hosts.nntidy(cache, "--full-parse", *files)
    require_same("the fast and the full parse", fast, full)
    row = faster(f"{len(files)} of them, header cache warm", fast.seconds, full.seconds)
    row.theirs += " (--full-parse)"
    row.result += f"; the same {len(fast.findings)} findings"
    if fast.output != full.output:
        row.result += ", but other notes or errors"
    yield row
    if (folder / "compile_commands.json").exists():
        files = files[: max(1, sample // 4)]
        tidy = hosts.clang_tidy(files)
        estimate = tidy.seconds * len(parsed) / len(files)
        row = faster("All, caches empty", cold.seconds, estimate)
        row.theirs += f" (scaled from {len(files)} files)"
        yield row
