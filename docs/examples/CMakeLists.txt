# The time goes into compiling LibTorch's headers, and not into running, so the
# examples and tests share one precompiled header and are not optimized.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(nntidy-torch-header OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(nntidy-torch-header PRIVATE torch)
target_compile_options(nntidy-torch-header PRIVATE -O0)
target_precompile_headers(nntidy-torch-header PRIVATE <torch/torch.h>)

function(nntidy_example name source)
  add_executable(example-${name} "${source}")
  target_link_libraries(example-${name} PRIVATE nntidy::runtime)
  target_compile_options(example-${name} PRIVATE -O0)
  nntidy_share_header(example-${name} nntidy-torch-header)
endfunction()

nntidy_example(faulty faulty.cpp)
nntidy_example(classifier classifier.cpp)
nntidy_example(linear linear.cpp)
nntidy_example(overfit overfit.cpp)
nntidy_example(parallel parallel.cpp)
if(NNTIDY_HAS_LLVM)
  nntidy_example(generated generated.cpp)
  nntidy_generate(example-generated HEADERS generated.h)
  nntidy_example(mlp mlp.cpp)
  nntidy_generate(example-mlp HEADERS mlp.h)

  nntidy_example(llama llama.cpp)
  nntidy_generate(example-llama HEADERS llama.h)

  # The same program with one of the mistakes that docs/porting.md traces.
  function(nntidy_llama_mistake name right wrong)
    set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS llama.h)
    file(READ llama.h model)
    string(REPLACE "${right}" "${wrong}" model "${model}")
    file(CONFIGURE OUTPUT "${folder}/llama.h" CONTENT "${model}" @ONLY)
    configure_file(llama.cpp "${folder}/llama.cpp" COPYONLY)
    nntidy_example(llama-${name} "${folder}/llama.cpp")
    nntidy_generate(example-llama-${name} HEADERS "${folder}/llama.h")
  endfunction()
  nntidy_llama_mistake(transpose "mixed.transpose(1, 2).reshape_as(x)" "mixed.reshape_as(x)")
  nntidy_llama_mistake(epsilon "epsilon = 1e-5" "epsilon = 1e-6")

  set(mended "${CMAKE_CURRENT_BINARY_DIR}/mended.cpp")
  add_custom_command(
    OUTPUT "${mended}"
    COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/faulty.cpp" "${mended}"
    COMMAND nntidy check --fix --unsafe-fixes "${mended}" -- -isystem "${NNTIDY_TORCH_INCLUDE}"
    DEPENDS faulty.cpp nntidy
    VERBATIM)
  nntidy_example(mended "${mended}")
endif()
