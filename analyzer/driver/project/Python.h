// Finds the `torch` package of Python.
#pragma once

#include "driver/cache/Store.h"

namespace clang::nntidy::driver {

/// The folder of the package that \p Python would import, or an empty string.
/// Starting Python takes as long as checking a file, so \p Cache, which may be
/// null, keeps the answer while all that decided it is unchanged.
std::string torchPackageOf(const std::string &Python, const Store *Cache);

/// The `torch` packages in a virtual environment or another such prefix.
std::vector<std::string> torchPackagesIn(const Twine &Prefix);

} // namespace clang::nntidy::driver
