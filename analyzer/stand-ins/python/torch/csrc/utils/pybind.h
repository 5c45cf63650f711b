// Stands in for LibTorch's conversions to and from Python.
#pragma once

#include <ATen/core/Tensor.h>
#include <pybind11/pybind11.h>

namespace py = pybind11;
