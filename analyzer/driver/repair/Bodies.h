// Puts holes where a function's errors are, and where Clang dropped its code.
#pragma once

#include "driver/repair/Errors.h"
#include "driver/repair/Holes.h"

namespace clang::nntidy::driver {

void repairBody(FunctionDecl *Function, const Errors &Failed, HoleMaker &Holes);

} // namespace clang::nntidy::driver
