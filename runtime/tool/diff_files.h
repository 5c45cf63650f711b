#pragma once

#include "operand.h"
#include "tolerance.h"

/// Prints the keys, shapes, dtypes and values that differ, and returns the exit
/// code. Without a tolerance, the bits must be the same.
int diff_files(const Operand &first, const Operand &second,
               const std::optional<Tolerance> &tolerance);
