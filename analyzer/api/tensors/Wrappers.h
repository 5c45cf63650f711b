// The library types that carry sizes, options and tensors to an operation, and
// what calls do to them.
#pragma once

#include "api/Call.h"
#include "api/tensors/Application.h"

namespace clang::nntidy::api {

enum class Wrapper {
  None,
  Sequence, ///< A vector, an array or a list.
  Tuple,    ///< Also a pair, an `Example` and a named module.
  Map,
  Span,    ///< `ArrayRef` and its kin, which refer to a sequence.
  Box,     ///< Stands for what it is made from: `Scalar`, `optional<int>`, ...
  Slice,   ///< `torch::indexing::Slice`.
  Options, ///< Of a layer, a function or a loader.
  Placement,
  Dataset, ///< A library's dataset, transform or loader.
  Image,
};
Wrapper wrapperOf(QualType Type);

/// Whether an exact run keeps a \p Type as a value that never changes.
inline bool isSnapshot(QualType Type) {
  return wrapperOf(Type) != Wrapper::None;
}

/// A pointer or a reference to what is not const.
bool mayWriteThrough(QualType Type);

/// `torch::data::Example`, whose members count as those of a pair.
bool isExample(const RecordDecl *Class);

/// The dtype that holds a C++ \p Type, and whether \p Type names dtypes.
Dtype dtypeOf(QualType Type);
bool isDtypeEnum(QualType Type);

/// What a name such as `kCUDA`, `kSum` or `None` stands for.
std::optional<Operand> constantOf(const DeclRefExpr *Name);

/// The device of a text such as "cuda:0".
Device deviceNamed(StringRef Text);

enum class ListOperation {
  None,
  At, ///< By the last argument, or by a template's.
  Front,
  Back,
  Length,
  IsEmpty,
  Append,
  Emplace, ///< Builds the element that it appends.
  Pop,
  Clear,
  Keep, ///< It changes nothing, as `reserve`.
  Copy, ///< `vec()`.
  Part, ///< `sizes().slice(1)`.
  Pack, ///< `make_tuple`.
  Tie,
  Refer,  ///< `std::ref`.
  Range,  ///< `c10::irange`.
  Expose, ///< It gives an iterator or a pointer that may write.
};
ListOperation listOperationOf(const Call &C);

/// What a function of the standard library makes of these numbers.
std::optional<double> computed(const Call &C, ArrayRef<double> Arguments);
bool isMathematical(const Call &C);

} // namespace clang::nntidy::api
