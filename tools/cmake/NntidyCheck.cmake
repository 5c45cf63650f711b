# nntidy_check(TARGET [CLANG_TIDY PROGRAM] [OPTIONS WORD...])
#
# Adds TARGET-nntidy to the default build, with one action for each C++ or CUDA
# source of TARGET. A finding fails the build. OPTIONS go to `nntidy check`.
# With CLANG_TIDY, that program runs the checks as each file is compiled instead.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

function(_nntidy_require_clang_tidy program)
  get_property(wanted GLOBAL PROPERTY NNTIDY_LLVM_MAJOR)
  execute_process(COMMAND "${program}" --version OUTPUT_VARIABLE said ERROR_VARIABLE said)
  if(NOT said MATCHES "version ([0-9]+)")
    message(FATAL_ERROR "nntidy_check: '${program}' does not run")
  elseif(NOT CMAKE_MATCH_1 EQUAL wanted)
    message(FATAL_ERROR "nntidy_check: the plugin needs clang-tidy ${wanted}, "
                        "and '${program}' is version ${CMAKE_MATCH_1}")
  endif()
endfunction()

function(nntidy_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CLANG_TIDY OPTIONS)
  if(NOT TARGET "${target}" OR arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "usage: nntidy_check(TARGET [CLANG_TIDY PROGRAM] [OPTIONS WORD...]), "
                        "after TARGET is defined")
  endif()
  _nntidy_require_program(nntidy_check)
  get_target_property(own ${target} CXX_CLANG_TIDY)
  if(own MATCHES "nntidy-clang-tidy")
    list(GET own 0 program)
    _nntidy_require_clang_tidy("${program}")
  endif()
  if(DEFINED arg_CLANG_TIDY)
    if(NOT TARGET nntidy::clang-tidy)
      message(FATAL_ERROR "nntidy_check: this copy of nntidy has no plugin for clang-tidy. "
                          "Leave CLANG_TIDY out, or install nntidy from a checkout.")
    endif()
    _nntidy_require_clang_tidy("${arg_CLANG_TIDY}")
    get_target_property(plugin nntidy::clang-tidy LOCATION_IN_TREE)
    if(plugin)
      add_dependencies(${target} nntidy::clang-tidy)
    else()
      get_target_property(plugin nntidy::clang-tidy LOCATION)
    endif()
    set(command "${arg_CLANG_TIDY}" "--load=${plugin}" "--checks=torch-*,-torch-advice-*"
                "--warnings-as-errors=torch-*" "--header-filter=.*" ${arg_OPTIONS})
    set_target_properties(${target} PROPERTIES CXX_CLANG_TIDY "${command}")
    return()
  endif()

  _nntidy_flags(${target} flags)
  get_target_property(sources ${target} SOURCES)
  get_target_property(base ${target} SOURCE_DIR)
  if(sources MATCHES "\\$<")
    message(WARNING "nntidy_check: sources of ${target} in generator expressions are not checked")
  endif()
  list(FILTER sources INCLUDE REGEX "^[^$]*\\.(cpp|cc|cxx|c\\+\\+|C|cu)$")
  if(NOT sources)
    message(FATAL_ERROR "nntidy_check: ${target} has no C++ source")
  endif()
  set(stamps "")
  foreach(source IN LISTS sources)
    set(given "${source}")
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${base}" NORMALIZE)
    if(NOT EXISTS "${source}")
      cmake_path(ABSOLUTE_PATH given BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE source)
    endif()
    string(SHA1 id "${source}")
    set(stamp "${CMAKE_CURRENT_BINARY_DIR}/nntidy/${target}/${id}.checked")
    add_custom_command(
      OUTPUT "${stamp}"
      COMMAND nntidy::nntidy check --hook --single-file "${source}" -p "${flags}" ${arg_OPTIONS}
              --depfile "${stamp}.d" --depfile-target "${stamp}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
      DEPENDS "${source}" "${flags}" nntidy::nntidy
      DEPFILE "${stamp}.d"
      WORKING_DIRECTORY "${base}"
      COMMENT "Checking ${given} with nntidy"
      VERBATIM)
    list(APPEND stamps "${stamp}")
  endforeach()
  add_custom_target(${target}-nntidy ALL DEPENDS ${stamps})
  # Whatever headers the build generates for the target then exist.
  add_dependencies(${target}-nntidy ${target})
endfunction()
