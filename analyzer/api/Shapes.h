// Which members the runtime can register. Mirrors `nntidy/shapes.h`.
#pragma once

#include "clang/AST/Type.h"

namespace clang::nntidy::api {

struct Shape {
  enum class Leaf {
    Nothing,
    Tensor,
    Module,
    Dependent, ///< A template's arguments decide.

    // These hold state that the runtime cannot register.
    NotOwned,   ///< A reference, a raw pointer or a weak pointer.
    NotShared,  ///< A module by value or in a `unique_ptr`.
    Incomplete, ///< A pointer to a class that is only declared.
    BadKey,     ///< A map whose keys are neither text nor numbers.
    Opaque,     ///< A struct, a pair or another collection.
  };

  Leaf Holds = Leaf::Nothing;
  /// The innermost type.
  QualType Type = {};
  /// How many containers lie around it.
  unsigned Depth = 0;
  /// The outermost container is looked up by text.
  bool KeyedByText = false;
  /// A `std::optional` lies around it.
  bool Optional = false;

  bool isSupported() const { return Holds < Leaf::NotOwned; }
};

Shape shapeOf(QualType Type);

} // namespace clang::nntidy::api
