# The checks of images and matrices are tested against these headers.
name: nntidy-opencv
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libopencv=4.*=headless*
  - eigen
