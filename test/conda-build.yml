# What builds the conda package, for `tools/dev test --all`.
name: nntidy-conda-build
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build
  - patchelf
