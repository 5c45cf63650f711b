# The oldest LibTorch on conda-forge, for `tools/dev test --all`.
name: nntidy-older-libtorch
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.4.*=cpu*
