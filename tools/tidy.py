"""Runs clang-tidy on the files of a compilation database that lie in some folders.

Nearly all of clang-tidy's time goes into walking a precompiled header, once a file.
So the files of a folder that share a command are first read as one text, in the place
of the first. An #include would not do, since some checks look only at the main file.
If that text is not clean, as when two files have the same private name, each file is
judged alone.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# In one text, a later file's use of a name would hide that an earlier file has no use for it.
NAMING = re.compile(rb"\busing [\w:]+;|\bnamespace \w+ =")
UNUSED_NAMES = "--checks=-*,misc-unused-using-decls,misc-unused-alias-decls"


def groups_in(build: Path, folders: list[Path]) -> list[tuple[Path, ...]]:
    by_command: defaultdict[str, list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_bytes()):
        file = Path(entry["file"])
        if any(file.resolve().is_relative_to(folder.resolve()) for folder in folders):
            by_command[entry["command"].replace(file.name, "")].append(file)
    return sorted({tuple(files) for files in by_command.values()})


def tidy(build: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = ["clang-tidy", "--quiet", "-p", str(build), *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def clean_together(build: Path, files: tuple[Path, ...]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        text, overlay = Path(folder, "text"), Path(folder, "overlay")
        text.write_bytes(b"\n".join(file.read_bytes() for file in files))
        root = {"type": "file", "name": str(files[0]), "external-contents": str(text)}
        overlay.write_text(json.dumps({"version": 0, "use-external-names": False, "roots": [root]}))
        return tidy(build, f"--vfsoverlay={overlay}", files[0]).returncode == 0


def check(build: Path, files: tuple[Path, ...]) -> bool:
    if len(files) > 1 and clean_together(build, files):
        runs = [tidy(build, UNUSED_NAMES, f) for f in files if NAMING.search(f.read_bytes())]
    else:
        runs = [tidy(build, file) for file in files]
    failures = [run for run in runs if run.returncode != 0]
    print("".join(run.stdout for run in failures), end="", flush=True)
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    options = parser.parse_args()
    groups = groups_in(options.build, options.folders)
    if not groups:
        parser.error("the build compiles no file in those folders")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        clean = list(pool.map(lambda files: check(options.build, files), groups))
    print(f"clang-tidy read {sum(map(len, groups))} files in {len(groups)} groups")
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
