# nntidy_generate(TARGET HEADERS FILE...)
#
# Keeps the generated header of each FILE, a header or a source, up to date for
# TARGET and for whatever links it. Call it in the folder that defines TARGET.
# A FILE with no marked class is passed over.
include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

# Sets OUT to where the header for SOURCE goes: into the build tree, under the
# name that SOURCE includes it by. If another file has taken that name, only the
# folder of SOURCE itself tells the two apart. A header that already lies there
# would hide any other, so that one is kept up to date.
function(_nntidy_output source folder out)
  cmake_path(GET source STEM LAST_ONLY stem)
  cmake_path(REPLACE_FILENAME source "${stem}.gen.h" OUTPUT_VARIABLE beside)
  set(name "${stem}.gen.h")
  if(EXISTS "${source}")
    file(STRINGS "${source}" lines REGEX "#[ \t]*include.*\\.gen\\.h" ENCODING UTF-8)
    foreach(line IN LISTS lines)
      if(line MATCHES "[\"<]([^.\">][^\">]*/)([^/\">]*)[\">]" AND CMAKE_MATCH_2 STREQUAL "${stem}.gen.h")
        set(name "${CMAKE_MATCH_1}${CMAKE_MATCH_2}")
      endif()
    endforeach()
  endif()
  get_property(owner GLOBAL PROPERTY "NNTIDY_OWNER_${name}")
  if(EXISTS "${beside}" OR (owner AND NOT owner STREQUAL source))
    set(${out} "${beside}" PARENT_SCOPE)
  else()
    set_property(GLOBAL PROPERTY "NNTIDY_OWNER_${name}" "${source}")
    set(${out} "${folder}/${name}" PARENT_SCOPE)
  endif()
endfunction()

# Sets OUT to those of the FILES that need a header. The others must not take a
# name from one that does, so they get no rule, and an edit to one has CMake look
# again. A mark may hide in a macro; then the file includes its header.
function(_nntidy_marked files out)
  set(marked "")
  set(stems "")
  set(others "")
  foreach(source IN LISTS files)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    set(marks "the build has yet to write this file")
    if(EXISTS "${source}")
      file(STRINGS "${source}" marks REGEX "^[^/#\"]*NNTIDY_MODULE *\\(" ENCODING UTF-8)
    endif()
    if(marks STREQUAL "")
      list(APPEND others "${source}")
    else()
      list(APPEND marked "${source}")
      cmake_path(REMOVE_EXTENSION source LAST_ONLY OUTPUT_VARIABLE stem)
      list(APPEND stems "${stem}")
    endif()
  endforeach()
  foreach(source IN LISTS others)
    cmake_path(REMOVE_EXTENSION source LAST_ONLY OUTPUT_VARIABLE stem)
    cmake_path(GET stem FILENAME name)
    file(STRINGS "${source}" lines REGEX "^[ \t]*#[ \t]*include.*\\.gen\\.h" ENCODING UTF-8)
    string(REGEX REPLACE "[\"<]" "/" lines "${lines}")
    string(FIND "${lines}" "/${name}.gen.h" at)
    if(at EQUAL -1 OR stem IN_LIST stems)
      set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    else()
      list(APPEND marked "${source}")
    endif()
  endforeach()
  set(${out} "${marked}" PARENT_SCOPE)
endfunction()

function(nntidy_generate target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" HEADERS)
  if(NOT TARGET "${target}" OR NOT arg_HEADERS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: nntidy_generate(TARGET HEADERS FILE...), after TARGET is defined")
  endif()
  _nntidy_require_program(nntidy_generate)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/nntidy/${target}")
  _nntidy_flags(${target} flags)
  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  else()
    # That is how `nntidy check` finds the headers in the build tree.
    set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  endif()
  target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${folder}/include>")

  _nntidy_marked("${arg_HEADERS}" marked)
  foreach(source IN LISTS marked)
    _nntidy_output("${source}" "${folder}/include" output)
    string(SHA1 id "${output}")
    string(SUBSTRING "${id}" 0 12 id)
    set(step nntidy-gen-${id})
    if(NOT TARGET ${step})
      # The file may lose its last mark before CMake runs again.
      set(gen nntidy::nntidy gen --allow-empty "${source}" -o "${output}" -p "${flags}")
      set(result "${output}")
      set(inputs "${source}" "${flags}" nntidy::nntidy)
      set(touch "")
      # Make would run a rule whose output stays unchanged in every build, so
      # there a stamp stands for the output, which has a rule for when it is gone.
      if(CMAKE_GENERATOR MATCHES "Make")
        add_custom_command(OUTPUT "${output}" COMMAND ${gen} VERBATIM)
        set(result "${folder}/${id}.stamp")
        list(APPEND inputs "${output}")
        set(touch COMMAND "${CMAKE_COMMAND}" -E touch "${result}")
      endif()
      add_custom_command(
        OUTPUT "${result}"
        COMMAND ${gen} --depfile "${folder}/${id}.d" --depfile-target "${result}" ${touch}
        DEPENDS ${inputs}
        DEPFILE "${folder}/${id}.d"
        VERBATIM)
      add_custom_target(${step} DEPENDS "${result}")
    endif()
    add_dependencies(${target} ${step})
  endforeach()
endfunction()
