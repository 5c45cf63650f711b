cmake_minimum_required(VERSION 3.25)
project(
  nntidy
  VERSION 0.1.0
  DESCRIPTION "Finds silent faults in LibTorch programs"
  LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(NNTIDY_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
include(GNUInstallDirs)
add_compile_options(-Wall -Wextra -Wno-unused-parameter)

include(analyzer/FindDependencies.cmake)

if(NNTIDY_HAS_LLVM)
  add_subdirectory(analyzer)
  add_subdirectory(tools)
endif()
if(NNTIDY_BUILD_TESTS)
  enable_testing()
  if(Torch_FOUND)
    add_subdirectory(docs/examples)
  endif()
  if(NNTIDY_HAS_LLVM AND Torch_FOUND)
    add_subdirectory(test)
  endif()
endif()
