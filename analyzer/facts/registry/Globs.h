// Which parts of a model a key of `freeze` or `unfreeze` names.
#pragma once

#include "api/KeyGlob.h"
#include "facts/registry/Registry.h"

namespace clang::nntidy::facts {

/// The largest parts of \p Model, or itself, in which every weight may be named
/// by \p Glob or lie in the \p Earlier parts.
Ids partsCoveredBy(const api::KeyGlob &Glob, ObjectId Model, const Heap &Memory,
                   const Registry &Modules, const Ids &Earlier);

struct Split {
  /// The parts that are certain to be named, and those beside them.
  Ids Named = {}, Rest = {};
};
/// Without a \p Glob, the key is not known.
Split splitBy(const std::optional<api::KeyGlob> &Glob, ObjectId Model,
              Interpreter &Engine, const Heap &Memory, const Registry &Modules);

} // namespace clang::nntidy::facts
