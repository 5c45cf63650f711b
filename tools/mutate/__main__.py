"""Run as `tools/dev mutate FOLDER...`. Works on a copy of each folder."""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from .mutations import GROUPS, Mutation, mutations_of

SUFFIXES = {".cpp", ".cc", ".cxx", ".h", ".hpp"}
FINDING = re.compile(r"^(.*?:\d+):\d+: (?:warning|error): .*\[(torch-[\w-]+)\]$", re.MULTILINE)


def read(path: Path) -> str:
    return path.read_text(errors="surrogateescape")


def check(path: Path) -> set[tuple[str, str]] | None:
    """The findings, or None if the file does not parse."""
    run = subprocess.run(
        ["nntidy", "check", path.name],
        cwd=path.parent,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    return set(FINDING.findall(run.stdout)) if run.returncode in (0, 1) else None


baseline = cache(check)


def candidates(project: Path) -> Iterator[tuple[Path, Mutation]]:
    for path in sorted(project.rglob("*")):
        if path.suffix in SUFFIXES and path.is_file():
            same_name = [other for other in project.rglob(f"{path.stem}.h*") if other != path]
            declarations = "\n".join(map(read, [path, *same_name]))
            yield from ((path, each) for each in mutations_of(read(path), declarations))


def is_caught(path: Path, mutation: Mutation) -> bool | None:
    """None if the file does not parse, before the change or after it."""
    checked = path
    # A tensor goes wrong where it is used, which may be any file of its program.
    if GROUPS[mutation.kind] == "tensor":
        checked = path.parents[path.parent.name in ("include", "src")]
    if (before := baseline(checked)) is None:
        return None
    original = path.read_bytes()
    path.write_text("\n".join(mutation.apply(read(path).split("\n"))), errors="surrogateescape")
    after = check(checked)
    path.write_bytes(original)
    return None if after is None else bool(after - before)


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/dev mutate", description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--each", type=int, default=20, help="mutations of a kind in a folder")
    parser.add_argument("--only", default="", help="a regular expression for the kinds")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for folder in options.folders:
        if not folder.is_dir():
            parser.error(f"{folder} is not a folder")

    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            project = Path(scratch, folder.resolve().name)
            shutil.copytree(folder, project, ignore=shutil.ignore_patterns(".git", "build*"))
            subprocess.run(["git", "init", "-q", project], check=True)
            pool = list(candidates(project))
            random.Random(options.seed).shuffle(pool)
            here: Counter[str] = Counter()
            for path, mutation in pool:
                if here[mutation.kind] == options.each or not re.search(
                    options.only, mutation.kind
                ):
                    continue
                if (verdict := is_caught(path, mutation)) is None:
                    continue
                here[mutation.kind] += 1
                caught[mutation.kind] += verdict
                if not verdict:
                    place = f"{path.relative_to(scratch)}:{mutation.line + 1}"
                    line = read(path).split("\n")[mutation.line].strip()
                    if mutation.kind == "change-width":
                        line = mutation.replacement.strip()
                    print(f"{place}: survived {mutation.kind}: {line}", flush=True)
            made += here

    for kind in GROUPS:
        print(f"{kind:22}{caught[kind]:4} of {made[kind]}")
    for group in dict.fromkeys(GROUPS.values()):
        kinds = [kind for kind in GROUPS if GROUPS[kind] == group]
        print(f"all of {group:15}{sum(map(caught.__getitem__, kinds)):4}", end=" ")
        print(f"of {sum(map(made.__getitem__, kinds))}")
    return 0 if made else 2


if __name__ == "__main__":
    sys.exit(main())
