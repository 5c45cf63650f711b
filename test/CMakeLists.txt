include(GoogleTest)

function(nntidy_runtime_test name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE nntidy::runtime GTest::gmock_main)
  target_compile_options(${name} PRIVATE -O0)
  nntidy_share_header(${name} nntidy-torch-header)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
endfunction()

add_subdirectory(runtime)
add_subdirectory(gpu)
add_subdirectory(parallel)
if(NOT NNTIDY_HAS_LLVM)
  return()
endif()

find_program(NNTIDY_LIT NAMES lit llvm-lit lit.py REQUIRED
             HINTS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_INSTALL_PREFIX}/build/utils/lit")
find_program(NNTIDY_FILECHECK FileCheck REQUIRED
             HINTS "${LLVM_TOOLS_BINARY_DIR}" "${LLVM_INSTALL_PREFIX}/libexec/llvm")

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(nntidy-unit-tests ${unit_sources})
target_link_libraries(nntidy-unit-tests PRIVATE nntidy-driver nntidy-checks clangTidy clang-cpp LLVM
                                                GTest::gmock_main)
target_precompile_headers(nntidy-unit-tests PRIVATE <gmock/gmock.h>)
set_target_properties(nntidy-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
gtest_discover_tests(nntidy-unit-tests DISCOVERY_MODE PRE_TEST)

add_subdirectory(python)
add_subdirectory(fuzz)
add_subdirectory(races)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
foreach(suite checks facts driver programs report fixes codegen migrate hosts install docs tools fuzz python parallel)
  add_test(NAME lit.${suite}
           COMMAND "${NNTIDY_LIT}" --verbose --show-unsupported "${CMAKE_CURRENT_BINARY_DIR}/${suite}")
endforeach()
# With `tools/dev test --all` it builds nntidy several times over.
set_tests_properties(lit.install PROPERTIES TIMEOUT 7200)
