# ruff: noqa: F821 (lit provides `config` and `lit_config`)
import os
import shutil
import sys
from pathlib import Path

import lit.formats

source, build = Path(config.source_root), Path(config.build_root)
torch = Path(config.torch_include)

config.name = "nntidy"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".test"]
config.excludes = ["unit", "runtime", "support"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")

folders = [build / "bin", source / "test/support", config.llvm_tools]
folders += [Path(config.filecheck).parent, Path(sys.executable).parent]
config.environment["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
config.environment["Torch_DIR"] = str(torch.parent)
config.environment["NNTIDY_CACHE_DIR"] = str(build / "test/cache")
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
    ("%cxx", config.compiler),
    ("%cmake_options", f"-DCMAKE_CXX_COMPILER={config.compiler} -DTorch_ROOT={torch.parent}"),
    ("%runtime", "%torch_flags -I %build/include %build/lib/libnntidy-runtime.a %torch_libraries"),
    ("%torch_libraries", libraries),
    ("%warnings", "FileCheck %s --implicit-check-not='{{: (warning|error): }}'"),
    ("%plugin", str(build / "lib/nntidy-clang-tidy.so")),
    ("%torch_flags", f"-std=c++20 -isystem {torch} -isystem {torch}/torch/csrc/api/include"),
    ("%torch_include", str(torch)),
    ("%root", str(source)),
    ("%build", str(build)),
]

for program in ("g++", "script", "nvcc"):
    if shutil.which(program, path=config.environment["PATH"]):
        config.available_features.add(program.replace("+", "x"))
if older := os.environ.get("NNTIDY_OLDER_LIBTORCH"):
    config.available_features.add("older-libtorch")
    config.substitutions.append(("%older_libtorch", older))
if debian := os.environ.get("NNTIDY_DEBIAN_LIBTORCH"):
    config.available_features.add("debian-libtorch")
    config.substitutions.append(("%debian_libtorch", debian))
