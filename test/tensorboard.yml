# TensorBoard reads our event files in a test. It conflicts with environment.yml.
name: nntidy-tensorboard
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - tensorboard
