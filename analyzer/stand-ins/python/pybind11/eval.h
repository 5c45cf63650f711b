// A part of the stand-in for pybind11.
#pragma once

#include <pybind11/pybind11.h>
