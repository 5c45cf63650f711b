import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import licences

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
LIMIT = 40_000_000
# It follows from the sysroot in environment.yml.
PLATFORM = f"manylinux_2_28_{platform.machine()}"


def run(*command: str | Path, **variables: str) -> str:
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{done.stderr}dist: {command[0]} exited with {done.returncode}")
    return done.stdout


def stage(build: Path, component: str, prefix: Path) -> Path:
    for each in (component, "data"):
        run("cmake", "--install", build, "--strip", "--component", each, "--prefix", prefix)
    licences.copy(ROOT, Path(sys.prefix), prefix / "share/nntidy/licences")
    return prefix


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def archive(prefix: Path, folder: Path) -> Path:
    path = folder / f"{prefix.name}.tar.xz"
    with tarfile.open(path, "w:xz") as packed:
        packed.add(prefix, prefix.name, filter=without_owner)
    return path


def wheel(prefix: Path, version: str, folder: Path) -> Path:
    project = folder / "wheel"
    shutil.copytree(prefix, project / "prefix")
    for file in (HERE / "pyproject.toml", HERE / "hatch_build.py", ROOT / "README.md"):
        shutil.copy(file, project)
    build = (sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder)
    run(*build, project, NNTIDY_VERSION=version, NNTIDY_PLATFORM=PLATFORM)
    (path,) = folder.glob("*.whl")
    return path


def audit(path: Path) -> None:
    """Fails if the wheel needs a newer glibc than its name says, or any other library."""
    verdict = " ".join(run("auditwheel", "show", path).split())
    found = re.search(r'following platform tag: "manylinux_2_(\d+)_', verdict)
    if not found or int(found[1]) > int(PLATFORM.split("_")[2]):
        sys.exit(f"dist: the wheel is not fit for {PLATFORM}: {verdict}")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="tools/dev dist", description="Writes the stand-alone archives and the wheel."
    )
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / "dist", help="(dist)")
    options = parser.parse_args()

    version = run(options.build / "bin/nntidy", "--version").split()[1]
    suffix = f"{version}-linux-{platform.machine()}"
    with tempfile.TemporaryDirectory(prefix="nntidy-dist-") as name, ThreadPoolExecutor() as pool:
        scratch = Path(name)
        program = stage(options.build, "program", scratch / f"nntidy-{suffix}")
        clangd = stage(options.build, "clangd", scratch / f"nntidy-clangd-{suffix}")
        archives = [pool.submit(archive, prefix, scratch) for prefix in (program, clangd)]
        packages = [wheel(program, version, scratch), *(each.result() for each in archives)]
        audit(packages[0])
        for path in packages:
            if path.stat().st_size > LIMIT:
                sys.exit(f"dist: {path.name} has {path.stat().st_size} bytes, over {LIMIT}")
        options.folder.mkdir(parents=True, exist_ok=True)
        for path in packages:
            print(f"{path.stat().st_size / 1e6:.1f} MB  {shutil.copy(path, options.folder)}")


main()
