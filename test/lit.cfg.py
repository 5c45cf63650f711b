# ruff: noqa: F821 (lit provides `config` and `lit_config`)
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import lit.formats

source, build = Path(config.source_root), Path(config.build_root)
torch = Path(config.torch_include)

config.name = "nntidy"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".test"]
config.excludes = ["unit", "runtime", "support", "fuzzer.cpp", "oracle_test.cpp", "stored_test.cpp"]
config.excludes += ["optimizers_test.cpp", "recorded_test.cpp", "scripted_test.cpp"]
config.excludes += ["precision_test.cpp", "ranks_test.cpp"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

folders = [build / "bin", source / "test/support", config.llvm_tools]
folders += [Path(config.filecheck).parent, Path(sys.executable).parent]
config.environment["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
config.environment["Torch_DIR"] = str(torch.parent)
config.environment["NNTIDY_CACHE_DIR"] = str(build / "test/cache")
# Installing a toolchain needs the user's home and the way to the network.
for name, value in os.environ.items():
    if re.match(
        r"(?i)HOME$|NNTIDY_DEV|XDG_|CONDA_?RC|MAMBA|RATTLER|SSL_|.*_(proxy|CA_BUNDLE)$", name
    ):
        config.environment[name] = value
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

# A project in a folder of its own, cut off from this checkout's configuration
# and compilation database. Its files are the parts of the test.
enter = (
    "rm -rf %t && split-file %s %t && cd %t && git init -q && "
    "{ test -e .clang-tidy || echo '{}' > .clang-tidy; }"
)
libraries = f"-L {torch.parent}/lib -Wl,-rpath,{torch.parent}/lib -ltorch -ltorch_cpu -lc10"
config.substitutions += [
    ("%enter", enter),
    ("%install", "cmake --install %build --prefix prefix >/dev/null"),
    ("%cxx", config.compiler),
    ("%cmake_options", f"-DCMAKE_CXX_COMPILER={config.compiler} -DTorch_ROOT={torch.parent}"),
    ("%runtime", "%torch_flags -I %build/include %build/lib/libnntidy-runtime.a %torch_libraries"),
    ("%torch_libraries", libraries),
    ("%warnings", "FileCheck %s --implicit-check-not='{{: (warning|error): }}'"),
    ("%diagnostics", "FileCheck %s --implicit-check-not='{{: (warning|error|note): }}'"),
    ("%plugin", str(build / "lib/nntidy-clang-tidy.so")),
    ("%torch_flags", f"-std=c++20 -isystem {torch} -isystem {torch}/torch/csrc/api/include"),
    ("%torch_include", str(torch)),
    ("%oracle", str(build / "test/python/nntidy-oracle-tests")),
    ("%ranks", f"python {source}/test/parallel/launch.py"),
    ("%rank_tests", str(build / "test/parallel/nntidy-rank-tests")),
    ("%root", str(source)),
    ("%build", str(build)),
]

for program in ("g++", "script", "nvcc"):
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program.replace("+", "x"))
if "NNTIDY_STAND_ALONE:BOOL=ON" in (build / "CMakeCache.txt").read_text():
    config.available_features.add("stand-alone")
if Path("/usr/bin/python3").exists():
    config.available_features.add("system-python")
if subprocess.run("unshare --map-root-user --mount true", shell=True).returncode == 0:
    config.available_features.add("namespaces")
if (build / "test/fuzz/nntidy-fuzzer").exists():
    config.available_features.add("fuzzer")
if Path("/usr/lib/llvm-22/lib/libclangTidy.a").exists():
    config.available_features.add("debian-llvm")


def major(program):
    said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    return re.search(r"version (\d+)", said)[1]


other = shutil.which("clang-tidy", path="/usr/bin")
if other and major(other) != major(Path(config.llvm_tools, "clang-tidy")):
    config.available_features.add("other-clang-tidy")
    config.substitutions.append(("%other_clang_tidy", other))

# `tools/dev test` sets the first two, and `--all` the rest.
for name in (
    "tensorboard",
    "opencv",
    "slow",
    "older_libtorch",
    "debian_libtorch",
    "llvm_19",
    "rattler_build",
):
    if value := os.environ.get(f"NNTIDY_{name.upper()}"):
        config.available_features.add(name.replace("_", "-"))
        config.substitutions.append((f"%{name}", value))
