# `nntidy explain` prints the manual's own pages.
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/checks/torch-*.md")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(rows "")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  file(READ "${page}" text)
  string(APPEND rows "{\"${name}\", R\"page(${text})page\"},\n")
endforeach()
file(CONFIGURE OUTPUT Pages.inc CONTENT "@rows@" @ONLY)

set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

file(GLOB commands CONFIGURE_DEPENDS nntidy/*.cpp)
add_executable(nntidy ${commands})
add_executable(nntidy::nntidy ALIAS nntidy)
nntidy_share_header(nntidy nntidy-checks)
target_include_directories(nntidy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
nntidy_define("nntidy/Main.cpp;nntidy/CheckCommand.cpp;nntidy/DoctorCommand.cpp"
              "NNTIDY_VERSION=\"${PROJECT_VERSION}\"" "NNTIDY_LIBDIR=\"${CMAKE_INSTALL_LIBDIR}\"")
target_link_libraries(nntidy PRIVATE nntidy-codegen nntidy-driver nntidy-checks)
nntidy_link_llvm(nntidy clangTidy)
nntidy_install_program(nntidy EXPORT nntidy-program COMPONENT program)
install(EXPORT nntidy-program NAMESPACE nntidy:: DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}" COMPONENT program)

# A plugin is a loader, which checks its host's version, and the real one in a folder beside it.
function(nntidy_plugin host)
  add_library(nntidy-${host}-checks MODULE ${ARGN})
  target_link_libraries(nntidy-${host}-checks PRIVATE nntidy-checks)
  set_target_properties(nntidy-${host}-checks PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nntidy")
  install(TARGETS nntidy-${host}-checks LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/nntidy")

  add_library(nntidy-${host} MODULE plugins/Loader.cpp)
  add_library(nntidy::${host} ALIAS nntidy-${host})
  add_dependencies(nntidy-${host} nntidy-${host}-checks)
  target_link_libraries(nntidy-${host} PRIVATE ${CMAKE_DL_LIBS})
  target_compile_definitions(nntidy-${host} PRIVATE "NNTIDY_LLVM_MAJOR=${LLVM_VERSION_MAJOR}"
                             "NNTIDY_PLUGIN=\"$ORIGIN/nntidy/nntidy-${host}-checks.so\"")
  set_target_properties(nntidy-${host} PROPERTIES PREFIX "" EXPORT_NAME ${host}
                        LOCATION_IN_TREE "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nntidy-${host}.so")
  install(TARGETS nntidy-${host} EXPORT nntidy-plugins LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endfunction()

# The catalogue registers itself on loading, so this plugin has no code of its own.
nntidy_plugin(clang-tidy)
nntidy_plugin(clang plugins/CompilerPlugin.cpp)
target_link_libraries(nntidy-clang-checks PRIVATE nntidy-driver clangTidy clang-cpp LLVM)

add_subdirectory(clangd)

install(EXPORT nntidy-plugins NAMESPACE nntidy:: DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
