# Build with: rattler-build build --recipe tools/conda --channel conda-forge
package:
  name: nntidy
  version: 0.1.0

source:
  path: ../..

build:
  number: 0
  script: |
    cmake -S . -B build-conda -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_C_COMPILER="$PREFIX/bin/clang" -DCMAKE_CXX_COMPILER="$PREFIX/bin/clang++" \
      -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib \
      -DCMAKE_DISABLE_FIND_PACKAGE_Torch=ON -DNNTIDY_BUILD_TESTS=OFF
    cmake --build build-conda --parallel "$CPU_COUNT" --target install

requirements:
  build:
    - cmake >=3.25
    - ninja
  host:
    - clangdev =22.1.0
    - clangxx =22.1.0
    - llvmdev =22.1.0
    - zlib
    - nlohmann_json
  run:
    # The compiler brings a standard library to parse with.
    - clangxx =22.1.0
    - libclang-cpp22.1 =22.1.0
    - libllvm22 =22.1.0
    # For a project that names no LibTorch. The runtime ships as source, and is
    # compiled against whichever the project uses. It is tested with these.
    - libtorch >=2.10,<2.15

tests:
  - script:
      - nntidy explain torch-gen-stale
      - nntidy-clangd --version

about:
  summary: Finds silent faults in LibTorch programs, and generates their registration code
  license: MIT
  license_file: LICENSE
