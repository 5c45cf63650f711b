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

file(GLOB commands CONFIGURE_DEPENDS nntidy/*.cpp)
add_executable(nntidy ${commands})
add_executable(nntidy::nntidy ALIAS nntidy)
nntidy_share_header(nntidy nntidy-checks)
target_include_directories(nntidy PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
nntidy_define(nntidy/Main.cpp "NNTIDY_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(nntidy PRIVATE nntidy-codegen nntidy-driver nntidy-checks)
set_target_properties(nntidy PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
# The program looks for the runtime's headers beside its own folder.
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/runtime/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)

# The catalogue registers itself on loading, so the plugin has no code of its own.
add_library(nntidy-clang-tidy MODULE)
target_link_libraries(nntidy-clang-tidy PRIVATE nntidy-checks)
set_target_properties(nntidy-clang-tidy PROPERTIES PREFIX "")

install(TARGETS nntidy EXPORT nntidy-program)
install(EXPORT nntidy-program NAMESPACE nntidy:: DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
install(TARGETS nntidy-clang-tidy LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
