file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
add_library(nntidy-runtime STATIC ${sources})
add_library(nntidy::runtime ALIAS nntidy-runtime)
set_target_properties(nntidy-runtime PROPERTIES EXPORT_NAME runtime
                                                ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
target_include_directories(
  nntidy-runtime PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                        "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_compile_features(nntidy-runtime PUBLIC cxx_std_20)
target_link_libraries(nntidy-runtime PUBLIC torch)
target_precompile_headers(nntidy-runtime PRIVATE <torch/torch.h>)

install(TARGETS nntidy-runtime EXPORT nntidy-runtime)
install(EXPORT nntidy-runtime NAMESPACE nntidy:: DESTINATION "${NNTIDY_INSTALL_CMAKEDIR}")
