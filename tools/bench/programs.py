"""The measurements on generated programs of several sources."""

from collections.abc import Iterator

from . import generate
from .generated import after_edits
from .hosts import Hosts, Run
from .table import Row, seconds, tenfold

HEADER = "| Work | Whole programs | `--single-file` | Result | Target |\n|---|---|---|---|---|"


def slower(work: str, whole: Run, single: Run, target: float) -> Row:
    ratio = whole.seconds / single.seconds
    times = seconds(whole.seconds), seconds(single.seconds)
    return Row(work, *times, f"{ratio:.2f}x", f"at most {target}x", ratio <= target)


def measure(hosts: Hosts, sources: int, repeats: int) -> Iterator[Row]:
    folder, cache = hosts.scratch / "program", hosts.new_cache()
    files = generate.write(folder, generate.program(sources), hosts.flags)
    whole = hosts.nntidy(cache, folder)
    if len(whole.findings) != sources - 1:
        raise SystemExit(
            f"bench: {sources - 1} faults were planted, and {len(whole.findings)} found"
        )
    single = hosts.nntidy(hosts.new_cache(), "--single-file", folder)
    yield slower(f"A program of {sources} files, caches empty", whole, single, 1.5)

    whole = after_edits(hosts, cache, files[:1], repeats)
    single = after_edits(hosts, cache, files[:1], repeats, "--single-file")
    row = slower("One edited file of it", whole, single, 5)
    row.result += f", {whole.megabytes:.0f} MB"
    row.target += ", under 600 MB"
    row.met &= whole.megabytes < 600
    yield row

    def edited(name: str, texts: dict[str, str]) -> float:
        written = generate.write(hosts.scratch / name, texts, hosts.flags)
        return after_edits(hosts, cache, written, min(repeats, 3)).seconds

    def programs(count: int) -> dict[str, str]:
        texts = generate.program(3)
        return {f"app{i}/{name}": text for i in range(count) for name, text in texts.items()}

    size = max(2, sources // 2)
    small, large = (edited(f"{n} files", generate.program(n)) for n in (size, 10 * size))
    yield tenfold("files of a program", small, large)
    size = max(1, sources // 12)
    small, large = (edited(f"{n} programs", programs(n)) for n in (size, 10 * size))
    yield tenfold("programs", small, large)
