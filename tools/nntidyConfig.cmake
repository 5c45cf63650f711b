# find_package(nntidy): whichever of the program and the runtime was installed.
include(CMakeFindDependencyMacro)
include("${CMAKE_CURRENT_LIST_DIR}/nntidy-program.cmake" OPTIONAL)
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/nntidy-runtime.cmake")
  find_dependency(Torch)
  include("${CMAKE_CURRENT_LIST_DIR}/nntidy-runtime.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/NntidyGenerate.cmake")
