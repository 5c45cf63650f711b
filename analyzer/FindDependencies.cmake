# Finds LLVM and LibTorch. Either may be absent; what needs it is left out.

set(NNTIDY_LLVM_MAJOR 22)
set(NNTIDY_HAS_LLVM OFF)
# Several LLVMs are often installed side by side, and Clang's package loads the
# one of its own version, so the version is settled first.
file(GLOB debian_llvm "/usr/lib/llvm-${NNTIDY_LLVM_MAJOR}")
find_package(LLVM ${NNTIDY_LLVM_MAJOR}.1 CONFIG QUIET HINTS ${debian_llvm})
if(LLVM_FOUND)
  find_package(Clang CONFIG QUIET HINTS "${LLVM_DIR}/../clang")
endif()
if(Clang_FOUND AND TARGET clangTidy AND TARGET clang-cpp)
  set(NNTIDY_HAS_LLVM ON)
  message(STATUS "nntidy: LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_INSTALL_PREFIX}")
else()
  message(STATUS "nntidy: no LLVM ${NNTIDY_LLVM_MAJOR} with clang-tidy's libraries, "
                 "so the checker is left out; add its prefix to CMAKE_PREFIX_PATH")
endif()

find_package(Torch CONFIG QUIET)
if(Torch_FOUND)
  find_path(NNTIDY_TORCH_INCLUDE ATen/ATen.h HINTS "${TORCH_INSTALL_PREFIX}/include" REQUIRED)
  message(STATUS "nntidy: LibTorch ${Torch_VERSION} in ${TORCH_INSTALL_PREFIX}")
else()
  message(STATUS "nntidy: no LibTorch, so the examples and tests are left out; "
                 "add its prefix to CMAKE_PREFIX_PATH")
endif()

if(NOT NNTIDY_HAS_LLVM AND NOT Torch_FOUND)
  message(FATAL_ERROR "nntidy needs LLVM ${NNTIDY_LLVM_MAJOR} or LibTorch. "
                      "tools/dev build installs both.")
endif()
