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
set(cmake_functions tools/cmake/NntidyFlags.cmake tools/cmake/NntidyCheck.cmake
                    codegen/NntidyGenerate.cmake)
foreach(file IN LISTS cmake_functions)
  include(${file})
endforeach()

if(NNTIDY_HAS_LLVM)
  add_subdirectory(analyzer)
  add_subdirectory(codegen)
  add_subdirectory(tools)
elseif(NOT PROJECT_IS_TOP_LEVEL)
  find_program(NNTIDY_PROGRAM nntidy)
  if(NNTIDY_PROGRAM)
    add_executable(nntidy::nntidy IMPORTED GLOBAL)
    set_target_properties(nntidy::nntidy PROPERTIES IMPORTED_LOCATION "${NNTIDY_PROGRAM}")
  endif()
endif()
if(Torch_FOUND)
  add_subdirectory(runtime)
endif()
if(NNTIDY_BUILD_TESTS)
  enable_testing()
  if(Torch_FOUND)
    add_subdirectory(docs/examples)
  endif()
  if(NNTIDY_HAS_LLVM AND Torch_FOUND)
    find_package(GTest CONFIG REQUIRED)
  else()
    find_package(GTest CONFIG QUIET)
  endif()
  if(Torch_FOUND AND GTest_FOUND)
    add_subdirectory(test)
  endif()
endif()

install(DIRECTORY runtime/include/ TYPE INCLUDE)
install(DIRECTORY runtime/src/ DESTINATION "${CMAKE_INSTALL_DATADIR}/nntidy/runtime")
install(DIRECTORY runtime/tool/ DESTINATION "${CMAKE_INSTALL_DATADIR}/nntidy/tool")
if(NNTIDY_JSON_INCLUDE)
  install(DIRECTORY "${NNTIDY_JSON_INCLUDE}/nlohmann"
          DESTINATION "${CMAKE_INSTALL_DATADIR}/nntidy/third-party")
endif()
include(CMakePackageConfigHelpers)
configure_package_config_file(tools/cmake/nntidyConfig.cmake.in nntidyConfig.cmake
                              INSTALL_DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
write_basic_package_version_file(nntidyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${cmake_functions} "${PROJECT_BINARY_DIR}/nntidyConfig.cmake"
              "${PROJECT_BINARY_DIR}/nntidyConfigVersion.cmake"
        DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
