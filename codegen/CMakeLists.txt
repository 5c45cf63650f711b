add_library(nntidy-codegen STATIC Emit.cpp Faults.cpp Plan.cpp)
target_link_libraries(nntidy-codegen PUBLIC nntidy-llvm)
target_precompile_headers(nntidy-codegen REUSE_FROM nntidy-checks)
