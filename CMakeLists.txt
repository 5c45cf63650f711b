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

set(NNTIDY_INSTALL_CMAKEDIR "${CMAKE_INSTALL_LIBDIR}/cmake/nntidy")

# Lets a program use the precompiled header of a library, which is built as PIC.
function(nntidy_share_header program library)
  set_target_properties(${program} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${program} PRIVATE -fPIC)
  target_precompile_headers(${program} REUSE_FROM ${library})
endfunction()

include(analyzer/FindDependencies.cmake)
include(codegen/NntidyGenerate.cmake)

if(NNTIDY_HAS_LLVM)
  add_subdirectory(analyzer)
  add_subdirectory(codegen)
  add_subdirectory(tools)
endif()
if(Torch_FOUND)
  add_subdirectory(runtime)
endif()
install(DIRECTORY runtime/include/ TYPE INCLUDE)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(nntidyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES tools/nntidyConfig.cmake codegen/NntidyGenerate.cmake
              "${PROJECT_BINARY_DIR}/nntidyConfigVersion.cmake"
        DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
if(NNTIDY_BUILD_TESTS)
  enable_testing()
  if(Torch_FOUND)
    add_subdirectory(docs/examples)
  endif()
  if(NNTIDY_HAS_LLVM AND Torch_FOUND)
    add_subdirectory(test)
  endif()
endif()
