file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(nntidy-runtime STATIC ${sources})
add_library(nntidy::runtime ALIAS nntidy-runtime)
set_target_properties(nntidy-runtime PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(nntidy-runtime PUBLIC include)
target_include_directories(nntidy-runtime SYSTEM PRIVATE "${NNTIDY_JSON_INCLUDE}" src/parallel/stand-ins)
target_compile_features(nntidy-runtime PUBLIC cxx_std_20)
target_link_libraries(nntidy-runtime PUBLIC torch)
# A LibTorch from conda needs the libstdc++ beside it, which may be newer than the compiler's.
target_link_directories(nntidy-runtime PUBLIC "${TORCH_INSTALL_PREFIX}/lib")

file(GLOB tool_sources CONFIGURE_DEPENDS tool/*.cpp)
add_executable(nntidy-checkpoint ${tool_sources})
set_target_properties(nntidy-checkpoint PROPERTIES INSTALL_RPATH "${TORCH_INSTALL_PREFIX}/lib")
set(programs nntidy-checkpoint)
if(NNTIDY_BUILD_TESTS)
  add_executable(nntidy-runtime-bench bench/runtime_bench.cpp)
  set_target_properties(nntidy-runtime-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY .)
  list(APPEND programs nntidy-runtime-bench)
endif()
foreach(program IN LISTS programs)
  target_link_libraries(${program} PRIVATE nntidy::runtime)
endforeach()

# One unit is the quickest way to build it once. With Clang's precompiled header,
# an edit costs only its own file; GCC's saves little.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_precompile_headers(nntidy-runtime PRIVATE <torch/torch.h>)
  foreach(program IN LISTS programs)
    nntidy_share_header(${program} nntidy-runtime)
  endforeach()
else()
  set_target_properties(nntidy-runtime nntidy-checkpoint PROPERTIES UNITY_BUILD ON
                        UNITY_BUILD_BATCH_SIZE 0)
endif()

install(TARGETS nntidy-runtime nntidy-checkpoint)
