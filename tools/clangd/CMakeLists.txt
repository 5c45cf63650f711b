# Debian builds clangd with its remote index, which would need gRPC.
if(TARGET clangdMain AND NOT TARGET clangdRemoteIndexServiceProto)
  set(is_fast _ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE)
  set(options_for _ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_)
  add_executable(nntidy-clangd Main.cpp)
  target_compile_definitions(nntidy-clangd PRIVATE "NNTIDY_IS_FAST=\"${is_fast}\""
                                                   "NNTIDY_OPTIONS_FOR=\"${options_for}\"")
  target_link_options(nntidy-clangd PRIVATE "LINKER:--wrap=${is_fast},--wrap=${options_for}")
  # The refactorings register themselves, so nothing names them.
  target_link_libraries(nntidy-clangd PRIVATE nntidy-checks nntidy-driver clangdMain
                        "$<LINK_LIBRARY:WHOLE_ARCHIVE,clangDaemonTweaks>" clangDaemon)
  install(TARGETS nntidy-clangd)
else()
  message(STATUS "nntidy: this LLVM has no clangd libraries that stand alone, so nntidy-clangd is left out")
endif()
