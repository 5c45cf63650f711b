file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(nntidy-codegen STATIC ${sources})
target_link_libraries(nntidy-codegen PUBLIC nntidy-driver)
target_precompile_headers(nntidy-codegen REUSE_FROM nntidy-checks)
