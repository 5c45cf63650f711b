"""The measurements on generated projects."""

import json
import statistics
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from . import generate
from .hosts import CORES, Hosts, Run, median, require_same, together
from .table import Row, faster, seconds, tenfold


def after_edits(hosts: Hosts, cache: Path, files: list[Path], repeats: int, *words: str) -> Run:
    """The median run with the header cache warm and every file changed."""
    runs = []
    for _ in range(repeats):
        for file in files:
            file.write_text(file.read_text() + "// edited\n")
        runs.append(hosts.nntidy(cache, *words, *files))
    return median(runs)


def edited_file(
    work: str, hosts: Hosts, cache: Path, files: list[Path], repeats: int
) -> tuple[Row, Run]:
    """The row, and clang-tidy's run."""
    edited = after_edits(hosts, cache, files, repeats)
    tidy = hosts.clang_tidy(files)
    require_same("nntidy and clang-tidy", edited, tidy)
    row = faster(work, edited.seconds, tidy.seconds, 70)
    row.result += f", {edited.megabytes:.0f} MB"
    row.target += ", under 300 MB"
    row.met &= edited.megabytes < 300
    return row, tidy


def unchanged_file(hosts: Hosts, cache: Path, files: list[Path], repeats: int, other: Path) -> Row:
    """Beside the build in `other`, with which it takes turns."""
    sides = [(hosts, cache), (replace(hosts, build=other), hosts.new_cache())]
    require_same("the two builds", *(side.nntidy(kept, *files) for side, kept in sides))
    turns = [
        [side.nntidy(kept, *files).seconds for side, kept in sides] for _ in range(5 * repeats)
    ]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    ratio = ours / theirs
    work = "One unchanged file, against the other build"
    return Row(work, seconds(ours), seconds(theirs), f"{ratio:.2f}x", "a third", ratio <= 1 / 3)


def one_file(hosts: Hosts, cache: Path, repeats: int, other: Path | None) -> Iterator[Row]:
    files = generate.project(hosts.scratch / "one", [generate.source()], hosts.flags)
    first = hosts.nntidy(cache, *files)
    row, tidy = edited_file("One edited file, header cache warm", hosts, cache, files, repeats)
    yield row
    short = generate.project(hosts.scratch / "short", [generate.SHORT], hosts.flags)
    yield edited_file("One edited file of 30 lines", hosts, cache, short, repeats)[0]
    if other:
        yield unchanged_file(hosts, cache, short, repeats, other)
    yield faster("First file, caches empty", first.seconds, tidy.seconds, 1)


def many_files(hosts: Hosts, count: int, repeats: int) -> Iterator[Row]:
    folder, profiles = hosts.scratch / "many", hosts.scratch / "profiles"
    files = generate.project(folder, [generate.source()] * count, hosts.flags)
    # The machine's speed drifts over clang-tidy's minutes, so the two take turns.
    colds, parts = [], []
    size = 5 * CORES
    for start in range(0, count, size):
        cache = hosts.new_cache()
        colds.append(hosts.nntidy(cache, folder))
        profile = ("--enable-check-profile", f"--store-check-profile={profiles}")
        parts.append(hosts.clang_tidy(files[start : start + size], *profile))
    cold, tidy = median(colds), together(parts, sum(part.seconds for part in parts))
    warm = statistics.median(hosts.nntidy(cache, folder).seconds for _ in range(repeats))
    require_same("nntidy and clang-tidy", cold, tidy)
    if len(cold.findings) != count:
        raise SystemExit(f"bench: {count} faults were planted, and {len(cold.findings)} found")
    yield faster(f"{count} files, caches empty", cold.seconds, tidy.seconds, 40)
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


def measure(hosts: Hosts, files: int, size: int, repeats: int, other: Path | None) -> Iterator[Row]:
    cache = hosts.new_cache()
    yield from one_file(hosts, cache, repeats, other)
    yield from many_files(hosts, files, repeats)
    yield from growth(hosts, cache, size, min(repeats, 3))
