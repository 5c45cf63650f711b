# What nntidy_generate and nntidy_check share.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

function(_nntidy_require_program caller)
  if(NOT TARGET nntidy::nntidy)
    message(FATAL_ERROR "${caller}: there is no nntidy program. Install one and put it on PATH, "
                        "or add LLVM's prefix to CMAKE_PREFIX_PATH so that it can be built.")
  endif()
endfunction()

# Sets OUT to a compile_flags.txt with the flags that TARGET compiles C++ with.
# CMake rewrites the file only when they change.
function(_nntidy_flags target out)
  set(path "${CMAKE_CURRENT_BINARY_DIR}/nntidy/${target}/flags$<CONFIG>/compile_flags.txt")
  set(${out} "${path}" PARENT_SCOPE)
  get_target_property(written ${target} NNTIDY_FLAGS_WRITTEN)
  if(written)
    return()
  endif()
  set_target_properties(${target} PROPERTIES NNTIDY_FLAGS_WRITTEN ON)

  separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
  list(JOIN flags "\n" text)
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" upper)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS_${upper}}")
    foreach(flag IN LISTS flags)
      string(APPEND text "\n$<$<CONFIG:${config}>:${flag}>")
    endforeach()
  endforeach()
  # A standard older than 20 is raised by whichever dependency needs that.
  set(standard "$<TARGET_PROPERTY:${target},CXX_STANDARD>")
  string(APPEND text "\n$<$<IN_LIST:${standard},20$<SEMICOLON>23$<SEMICOLON>26>:-std=c++${standard}>")
  set(properties COMPILE_DEFINITIONS INCLUDE_DIRECTORIES COMPILE_OPTIONS)
  set(prefixes -D -I "")
  foreach(property prefix IN ZIP_LISTS properties prefixes)
    set(values "$<FILTER:$<TARGET_PROPERTY:${target},${property}>,INCLUDE,.>")
    string(APPEND text "\n$<$<NOT:$<STREQUAL:${values},>>:${prefix}$<JOIN:${values},\n${prefix}>>")
  endforeach()
  file(GENERATE OUTPUT "${path}" CONTENT "${text}\n" TARGET ${target}
       CONDITION "$<COMPILE_LANGUAGE:CXX>")
endfunction()
