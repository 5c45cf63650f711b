foreach(example faulty mended)
  add_executable(example-${example} ${example}.cpp)
  target_link_libraries(example-${example} PRIVATE torch)
  # The time goes into compiling LibTorch's headers, and not into running.
  target_compile_options(example-${example} PRIVATE -O0)
endforeach()
