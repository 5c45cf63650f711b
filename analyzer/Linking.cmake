# How a program gets LLVM's libraries.

# nntidy_link_llvm(PROGRAM LIBRARY...): LIBRARY names those of Clang's tools.
function(nntidy_link_llvm program)
  # The cache tells one build of nntidy from another by this.
  target_link_options(${program} PRIVATE LINKER:--build-id=sha1)
  if(NOT NNTIDY_STAND_ALONE)
    target_link_libraries(${program} PRIVATE ${ARGN} clang-cpp LLVM)
    return()
  endif()

  # Clang's CMake targets depend on the shared libraries, so the archives are named as
  # files. The linker takes from them only what is used.
  file(GLOB archives "${LLVM_LIBRARY_DIR}/libclang*.a" "${LLVM_LIBRARY_DIR}/libLLVM*.a")
  find_library(NNTIDY_STATIC_ZLIB libz.a REQUIRED)
  find_library(NNTIDY_STATIC_ZSTD libzstd.a REQUIRED)
  target_link_libraries(${program} PRIVATE "$<LINK_GROUP:RESCAN,${archives}>" "${NNTIDY_STATIC_ZLIB}"
                                           "${NNTIDY_STATIC_ZSTD}" pthread ${CMAKE_DL_LIBS})
  # Relocating Clang's tables would cost more than the rest of a cached run.
  target_link_options(${program} PRIVATE -no-pie -static-libstdc++ -static-libgcc LINKER:--gc-sections)
  set_target_properties(${program} PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH_USE_LINK_PATH OFF)
endfunction()

# nntidy_install_program(PROGRAM COMPONENT NAME [EXPORT NAME])
function(nntidy_install_program program)
  install(TARGETS ${program} ${ARGN})
  if(NNTIDY_STAND_ALONE)
    # conda's compilers add their own prefix to each program's search path.
    cmake_parse_arguments(arg "" COMPONENT "" ${ARGN})
    set(file "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/${program}")
    install(CODE "file(RPATH_REMOVE FILE \"${file}\")" COMPONENT ${arg_COMPONENT})
  endif()
endfunction()
