"""The measurements on generated projects."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from . import generate
from .hosts import Hosts, Run, require_same
from .table import Row, faster, seconds, tenfold


def after_edits(hosts: Hosts, cache: Path, files: list[Path], repeats: int, *words: str) -> Run:
    """The median run with the header cache warm and every file changed."""
    runs = []
    for _ in range(repeats):
        for file in files:
            file.write_text(file.read_text() + "// edited\n")
        runs.append(hosts.nntidy(cache, *words, *files))
    return sorted(runs, key=lambda run: run.seconds)[repeats // 2]


def one_file(hosts: Hosts, cache: Path, repeats: int) -> Iterator[Row]:
    files = generate.project(hosts.scratch / "one", [generate.source()], hosts.flags)
    first = hosts.nntidy(cache, *files)
    edited = after_edits(hosts, cache, files, repeats)
    tidy = hosts.clang_tidy(files)
    require_same("nntidy and clang-tidy", edited, tidy)
    row = faster("One edited file, header cache warm", edited.seconds, tidy.seconds, 50)
    row.result += f", {edited.megabytes:.0f} MB"
    row.target += ", under 300 MB"
    row.met &= edited.megabytes < 300
    yield row
    yield faster("First file, caches empty", first.seconds, tidy.seconds, 1)


def many_files(hosts: Hosts, count: int, repeats: int) -> Iterator[Row]:
    folder, cache = hosts.scratch / "many", hosts.new_cache()
    files = generate.project(folder, [generate.source()] * count, hosts.flags)
    cold = hosts.nntidy(cache, folder)
    warm = statistics.median(hosts.nntidy(cache, folder).seconds for _ in range(repeats))
    profiles = hosts.scratch / "profiles"
    tidy = hosts.clang_tidy(files, "--enable-check-profile", f"--store-check-profile={profiles}")
    require_same("nntidy and clang-tidy", cold, tidy)
    if len(cold.findings) != count:
        raise SystemExit(f"bench: {count} faults were planted, and {len(cold.findings)} found")
    yield faster(f"{count} files, caches empty", cold.seconds, tidy.seconds, 15)
    yield faster(f"{count} files, nothing changed", warm, tidy.seconds, 1000)

    checks = sum(
        time
        for file in profiles.iterdir()
        for name, time in json.loads(file.read_text())["profile"].items()
        if name.endswith(".wall")
    )
    share = checks / tidy.busy
    yield Row(
        "The checks' share of clang-tidy",
        seconds(checks),
        seconds(tidy.busy),
        f"{share:.2%}",
        "under 2%",
        share < 0.02,
    )


def growth(hosts: Hosts, cache: Path, size: int, repeats: int) -> Iterator[Row]:
    for what, small, large in (
        ("classes", [generate.source(classes=size)], [generate.source(classes=10 * size)]),
        ("members", [generate.source(members=size)], [generate.source(members=10 * size)]),
        (
            "loop size",
            [generate.source(statements=5 * size)],
            [generate.source(statements=50 * size)],
        ),
        (
            "files",
            [generate.source()] * (size // 16 + 1),
            [generate.source()] * (size // 16 + 1) * 10,
        ),
    ):
        before, after = (
            after_edits(
                hosts,
                cache,
                generate.project(hosts.scratch / f"{what} {i}", texts, hosts.flags),
                repeats,
            ).seconds
            for i, texts in enumerate((small, large))
        )
        yield tenfold(what, before, after)


def measure(hosts: Hosts, files: int, size: int, repeats: int) -> Iterator[Row]:
    cache = hosts.new_cache()
    yield from one_file(hosts, cache, repeats)
    yield from many_files(hosts, files, repeats)
    yield from growth(hosts, cache, size, min(repeats, 3))
