// Numbers, strings and nullable handles, and what libraries do to them.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

/// A string, a view of one, or a pointer to characters.
bool isText(QualType Type);

/// A pointer, a smart pointer or an `optional`.
bool isNullable(QualType Type);

/// A number, an enumerator or one of the above.
bool isScalar(QualType Type);

enum class ValueOperation {
  None,
  Same,
  Make,    ///< Its result is not null.
  Test,    ///< Whether its receiver is not null.
  Compare, ///< `==` or `!=` of two strings, or of a handle and null.
  Concatenate,
  Spell, ///< `std::to_string`.
  IsEmptyText,
  Measure, ///< A size, which stays the same until its receiver changes.
};
ValueOperation valueOperationOf(const Call &C);

/// Whether a library call may give its receiver another value or size.
bool changesReceiver(const Call &C);

/// Whether it may write to an argument that it takes by reference.
bool changesArguments(const Call &C);

} // namespace clang::nntidy::api
