# Debian builds clangd with its remote index, which would need gRPC.
if(TARGET clangdMain AND NOT TARGET clangdRemoteIndexServiceProto)
  add_executable(nntidy-clangd Main.cpp Guess.cpp Links.cpp)
  function(nntidy_wrap macro symbol)
    target_compile_definitions(nntidy-clangd PRIVATE "${macro}=\"${symbol}\"")
    target_link_options(nntidy-clangd PRIVATE "LINKER:--wrap=${symbol}")
  endfunction()
  nntidy_wrap(NNTIDY_IS_FAST _ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE)
  nntidy_wrap(NNTIDY_OPTIONS_FOR _ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_)
  nntidy_wrap(NNTIDY_TO_JSON _ZN5clang6clangd6toJSONERKNS0_24PublishDiagnosticsParamsE)
  nntidy_wrap(NNTIDY_MANGLE _ZNK5clang6clangd14CommandManglerclERNS_7tooling14CompileCommandEN4llvm9StringRefE)
  # The refactorings register themselves, so nothing names them.
  target_link_libraries(nntidy-clangd PRIVATE nntidy-checks nntidy-driver clangdMain
                        "$<LINK_LIBRARY:WHOLE_ARCHIVE,clangDaemonTweaks>" clangDaemon)
  install(TARGETS nntidy-clangd)
  # Its warnings link to the checks' pages, which it looks for beside its own folder.
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/nntidy")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/docs/checks" "${PROJECT_BINARY_DIR}/share/nntidy/checks" SYMBOLIC)
  install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs/checks" DESTINATION share/nntidy)
else()
  message(STATUS "nntidy: this LLVM has no clangd libraries that stand alone, so nntidy-clangd is left out")
endif()
