# What is installed beside the programs. The stand-alone packages are made of components:
#
#   program  nntidy, the runtime's sources, its Python file and the CMake package
#   clangd   nntidy-clangd
#   data     what both programs read
#
# The rest depends on the LLVM or the LibTorch of the build, and is in no package.

# The programs look for these beside their own folder, so the build tree gets a link.
function(nntidy_data folder place)
  cmake_path(GET place PARENT_PATH parent)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${parent}")
  file(CREATE_LINK "${folder}" "${PROJECT_BINARY_DIR}/${place}" SYMBOLIC)
  # A link, such as conda's omp.h, would lead nowhere in a copy.
  file(GLOB entries RELATIVE "${folder}" "${folder}/*")
  set(links "")
  foreach(name IN LISTS entries)
    if(IS_SYMLINK "${folder}/${name}")
      list(APPEND links PATTERN "${name}" EXCLUDE)
      file(REAL_PATH "${folder}/${name}" file)
      install(FILES "${file}" DESTINATION "${place}" RENAME "${name}" COMPONENT data OPTIONAL)
    endif()
  endforeach()
  install(DIRECTORY "${folder}/" DESTINATION "${place}" COMPONENT data ${links})
endfunction()

nntidy_data("${PROJECT_SOURCE_DIR}/runtime/include" "${CMAKE_INSTALL_INCLUDEDIR}")
if(NNTIDY_HAS_LLVM)
  nntidy_data("${PROJECT_SOURCE_DIR}/analyzer/stand-ins" share/nntidy/stand-ins)
  # An editor's warnings link to these pages.
  nntidy_data("${PROJECT_SOURCE_DIR}/docs/checks" share/nntidy/checks)
  file(REAL_PATH "${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include" clang_headers)
  nntidy_data("${clang_headers}" share/nntidy/clang/include)
endif()

# The last places to look for a standard library and for LibTorch.
file(CONFIGURE OUTPUT share/nntidy/built-with.txt
     CONTENT "compiler=@CMAKE_CXX_COMPILER@\nlibtorch=@TORCH_INSTALL_PREFIX@\n" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/share/nntidy/built-with.txt" DESTINATION share/nntidy)

set(data "${CMAKE_INSTALL_DATADIR}/nntidy")
install(DIRECTORY runtime/src/ DESTINATION "${data}/runtime" COMPONENT program)
install(DIRECTORY runtime/tool/ DESTINATION "${data}/tool" COMPONENT program)
install(FILES runtime/python/nntidy_record.py DESTINATION "${data}/python" COMPONENT program)
if(NNTIDY_JSON_INCLUDE)
  install(DIRECTORY "${NNTIDY_JSON_INCLUDE}/nlohmann" DESTINATION "${data}/third-party" COMPONENT program)
endif()

include(CMakePackageConfigHelpers)
configure_package_config_file(tools/cmake/nntidyConfig.cmake.in nntidyConfig.cmake
                              INSTALL_DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
write_basic_package_version_file(nntidyConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${cmake_functions} "${PROJECT_BINARY_DIR}/nntidyConfig.cmake"
              "${PROJECT_BINARY_DIR}/nntidyConfigVersion.cmake"
        DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}" COMPONENT program)
