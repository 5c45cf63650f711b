# The oldest LLVM that nntidy builds with, for `tools/dev test --all`.
name: nntidy-llvm-19
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangdev=19
  - clangxx=19
  - llvmdev=19
  - zlib
