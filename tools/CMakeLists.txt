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

add_executable(nntidy nntidy/Main.cpp nntidy/CheckCommand.cpp nntidy/ExplainCommand.cpp)
target_include_directories(nntidy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(nntidy PRIVATE "NNTIDY_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(nntidy PRIVATE nntidy-driver nntidy-checks)
set_target_properties(nntidy PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The catalogue registers itself on loading, so the plugin has no code of its own.
add_library(nntidy-clang-tidy MODULE)
target_link_libraries(nntidy-clang-tidy PRIVATE nntidy-checks)
set_target_properties(nntidy-clang-tidy PROPERTIES PREFIX "")

install(TARGETS nntidy nntidy-clang-tidy LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
