# The loader's sources and the workers' tests once more, under ThreadSanitizer.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/src/data/*.cpp")
add_executable(nntidy-race-tests ${sources} ../runtime/workers_test.cpp)
set_target_properties(nntidy-race-tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                      EXPORT_COMPILE_COMMANDS OFF RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(nntidy-race-tests PRIVATE nntidy::runtime GTest::gmock_main)
target_compile_options(nntidy-race-tests PRIVATE -fsanitize=thread -O0 -gline-tables-only)
target_link_options(nntidy-race-tests PRIVATE -fsanitize=thread)

add_test(NAME races COMMAND nntidy-race-tests)
# LibTorch is not instrumented, so the sanitizer sees its calls of malloc and none of its atomics.
set_tests_properties(races PROPERTIES ENVIRONMENT
                     "TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1")
