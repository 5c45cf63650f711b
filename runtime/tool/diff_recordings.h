#pragma once

#include "operand.h"
#include "tolerance.h"

/// Prints where two forward passes part, and returns the exit code. Without a
/// tolerance, it allows for rounding.
int diff_recordings(const Operand &first, const Operand &second,
                    const std::optional<Tolerance> &tolerance);
