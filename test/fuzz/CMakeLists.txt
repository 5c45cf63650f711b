# libFuzzer comes with Clang.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

file(GLOB parsers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/src/files/*.cpp")
add_library(nntidy-fuzzed OBJECT ${parsers} "${PROJECT_SOURCE_DIR}/runtime/src/state/keys.cpp"
                                 "${PROJECT_SOURCE_DIR}/runtime/src/state/value.cpp")
set_target_properties(nntidy-fuzzed PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                               EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(nntidy-fuzzed PUBLIC "${PROJECT_SOURCE_DIR}/runtime/include"
                                                "${PROJECT_SOURCE_DIR}/runtime/src")
target_include_directories(nntidy-fuzzed SYSTEM PRIVATE "${NNTIDY_JSON_INCLUDE}")
target_link_libraries(nntidy-fuzzed PUBLIC torch)
set(sanitizers -fsanitize=fuzzer,address,signed-integer-overflow,bounds -fno-sanitize-recover=all)
target_compile_options(nntidy-fuzzed PUBLIC ${sanitizers} -O1 -gline-tables-only)
target_link_options(nntidy-fuzzed PUBLIC ${sanitizers})

add_executable(nntidy-fuzzer fuzzer.cpp)
target_link_libraries(nntidy-fuzzer PRIVATE nntidy-fuzzed)
set_target_properties(nntidy-fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
