"""The licences of what a package holds, as the toolchain's packages state them."""

import json
import shutil
import sys
from pathlib import Path

# GCC's runtime libraries are linked in too, under an exception that asks for no notice.
INCLUDED = ("llvmdev", "clangdev", "zlib", "zstd-static", "nlohmann_json")


def copy(root: Path, toolchain: Path, folder: Path) -> None:
    (folder / "nntidy").mkdir(parents=True)
    shutil.copy(root / "LICENSE", folder / "nntidy")
    for name in INCLUDED:
        (record,) = toolchain.glob(f"conda-meta/{name}-[0-9]*.json")
        texts = Path(json.loads(record.read_text())["extracted_package_dir"], "info/licenses")
        if not texts.is_dir():
            sys.exit(
                f"dist: the licence of {name} is gone from conda's cache, at {texts}; "
                f"remove {toolchain}, and it is installed again"
            )
        shutil.copytree(texts, folder / name)
