# Finds LLVM and LibTorch. Either may be absent; what needs it is left out.

set(NNTIDY_LLVM_VERSIONS "22;21;20;19" CACHE STRING "The major versions of LLVM to look for, in order")
set(NNTIDY_HAS_LLVM OFF)
# Several LLVMs are often installed side by side, and Clang's package loads the
# one of its own version, so the version is settled first. A prefix that the user
# names comes before the system's, whatever its version.
foreach(search "NO_CMAKE_SYSTEM_PATH;NO_SYSTEM_ENVIRONMENT_PATH" "")
  foreach(major IN LISTS NNTIDY_LLVM_VERSIONS)
    if(NOT LLVM_FOUND)
      set(named "${LLVM_DIR}")
      set(debian "")
      if(NOT search)
        set(debian "/usr/lib/llvm-${major}")
      endif()
      find_package(LLVM ${major}.1 CONFIG QUIET HINTS "${named}" ${debian} ${search})
      if(NOT LLVM_FOUND AND named)
        set(LLVM_DIR "${named}" CACHE PATH "" FORCE)
      endif()
    endif()
  endforeach()
endforeach()
if(LLVM_FOUND)
  find_package(Clang CONFIG QUIET HINTS "${LLVM_DIR}/../clang")
endif()
if(Clang_FOUND AND TARGET clangTidy AND TARGET clang-cpp)
  set(NNTIDY_HAS_LLVM ON)
  set_property(GLOBAL PROPERTY NNTIDY_LLVM_MAJOR ${LLVM_VERSION_MAJOR})
  message(STATUS "nntidy: LLVM ${LLVM_PACKAGE_VERSION} in ${LLVM_INSTALL_PREFIX}")
else()
  message(STATUS "nntidy: no LLVM 19 to 22 with clang-tidy's libraries, "
                 "so the checker is left out; add its prefix to CMAKE_PREFIX_PATH")
endif()

# Under FetchContent the user's folder must see LibTorch's targets too.
find_package(Torch CONFIG QUIET GLOBAL)
if(Torch_FOUND)
  find_path(NNTIDY_TORCH_INCLUDE ATen/ATen.h HINTS "${TORCH_INSTALL_PREFIX}/include" REQUIRED)
  message(STATUS "nntidy: LibTorch ${Torch_VERSION} in ${TORCH_INSTALL_PREFIX}")
else()
  message(STATUS "nntidy: no LibTorch, so the runtime and the tests are left out; "
                 "add its prefix to CMAKE_PREFIX_PATH")
endif()

if(NOT NNTIDY_HAS_LLVM AND NOT Torch_FOUND)
  message(FATAL_ERROR "nntidy needs LLVM 19 to 22 or LibTorch. "
                      "tools/dev build installs both.")
endif()

# The runtime parses safetensors' headers with it. It is headers only.
find_path(NNTIDY_JSON_INCLUDE nlohmann/json.hpp)
if(Torch_FOUND AND NOT NNTIDY_JSON_INCLUDE)
  include(FetchContent)
  FetchContent_Declare(nntidy_json GIT_REPOSITORY https://github.com/nlohmann/json.git
                       GIT_TAG v3.12.0 GIT_SHALLOW ON SOURCE_SUBDIR single_include)
  FetchContent_MakeAvailable(nntidy_json)
  set(NNTIDY_JSON_INCLUDE "${nntidy_json_SOURCE_DIR}/single_include")
endif()
