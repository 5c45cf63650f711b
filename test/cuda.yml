# LibTorch with CUDA, for `tools/dev test --cuda`.
name: nntidy-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cuda130*
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  # c10d's header for NCCL needs these.
  - libcusparse-dev
  - libcusolver-dev
  - nccl
  - gxx=14
  - gtest
  - nlohmann_json
  - cmake
  - ninja
  - ccache
