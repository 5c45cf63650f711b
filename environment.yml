# The whole toolchain. tools/dev creates it outside the checkout, in a folder
# named after this file's hash, so any edit here gives a fresh environment.
name: nntidy
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=22.1.0
  - clangxx=22.1.0
  - llvmdev=22.1.0
  - lld=22.1.0
  - libtorch=2.14.1=cpu_mkl*
  - pytorch=2.14.1=cpu_mkl*
  - cmake=4.4
  - ninja
  - make
  - ccache
  - zlib
  - zstd-static
  # The oldest glibc that a stand-alone build runs on.
  - sysroot_linux-64=2.28
  - compiler-rt=22.1.0
  - lit=22.1
  - pre-commit
  - safetensors
  - numpy
  - nlohmann_json
  - jsonschema
  - gtest=1.18
  - ruff=0.16
  - mypy=1.20
  - shellcheck=0.11
  - python-build
  - hatchling
  - auditwheel
  - actionlint
