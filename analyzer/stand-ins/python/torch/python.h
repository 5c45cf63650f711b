// Stands in for LibTorch's Python bindings, which need Python's own headers.
#pragma once

#include <torch/csrc/utils/pybind.h>
#include <torch/nn/module.h>

namespace torch::python {
template <class Module, bool ForceEnable = false>
py::class_<Module> bind_module(py::module_ parent, const char *name);
} // namespace torch::python
