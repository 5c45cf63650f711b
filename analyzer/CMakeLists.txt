# LLVM's headers and settings, without its libraries: the clang-tidy plugin must
# use those of the process that loads it.
add_library(nntidy-llvm INTERFACE)
target_include_directories(nntidy-llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS}
                                                        ${CLANG_INCLUDE_DIRS})
target_include_directories(nntidy-llvm INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}"
                                                 "${PROJECT_SOURCE_DIR}")
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(nntidy-llvm INTERFACE -fno-rtti)
endif()

file(GLOB_RECURSE check_sources CONFIGURE_DEPENDS api/*.cpp facts/*.cpp checks/*.cpp)
add_library(nntidy-checks OBJECT ${check_sources})
target_link_libraries(nntidy-checks PUBLIC nntidy-llvm)
target_precompile_headers(
  nntidy-checks PRIVATE <clang/AST/ASTContext.h> <clang/AST/DeclTemplate.h>
  <clang/AST/ExprCXX.h> <clang/AST/StmtCXX.h> <clang-tidy/ClangTidyCheck.h>)

file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS driver/*.cpp report/*.cpp)
add_library(nntidy-driver STATIC ${driver_sources})
target_link_libraries(nntidy-driver PUBLIC nntidy-llvm)
target_precompile_headers(nntidy-driver REUSE_FROM nntidy-checks)

include(Linking.cmake)

# Only the files that use these get them, so the precompiled header is shared.
function(nntidy_define source)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS "${ARGN}")
endfunction()
