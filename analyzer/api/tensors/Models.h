// The calls and classes that build, hold and feed models.
#pragma once

#include "api/Call.h"

namespace clang::nntidy::api {

enum class ModuleCall {
  None,
  Move, ///< `to()`.
  Length,
  IsEmpty,
  Child, ///< By position or key.
  Children,
  Apply,
  Cast,  ///< `as<T>()`.
  Inert, ///< It changes no size, dtype or device.
};
ModuleCall moduleCallOf(const Call &C);

bool isSequential(const CXXRecordDecl *Class);
/// Whether a loop over a \p Class gives its children.
bool iteratesChildren(const CXXRecordDecl *Class);
bool isFunctionalLayer(const CXXRecordDecl *Class);

/// The layer of LibTorch's that \p Class is or derives from; null if none.
const CXXRecordDecl *layerOf(const CXXRecordDecl *Class);
/// Its name without `Impl`.
StringRef holderNameOf(const CXXRecordDecl *Class);
/// The constructor of its options that takes \p Count values.
const FunctionDecl *optionsConstructorOf(const CXXRecordDecl *Layer,
                                         size_t Count);
bool isOptionsMember(const ValueDecl *Member);
/// Whether the options of the layer that is given as \p Name count as one's
/// own.
bool lendsOptions(StringRef Name);

enum class DataPart {
  None,
  Digits, ///< `MNIST`.
  Rows,   ///< `TensorDataset`, of LibTorch or of the runtime.
  Loader, ///< The runtime's, which stacks its examples.
  Stack,
  SameShape, ///< A transform such as `Normalize`.
};
DataPart dataPartOf(const CXXRecordDecl *Class);
bool mapsDataset(const Call &C);
/// Whether the runtime's loader gets a batch size of 1 from these \p Options.
bool asksForSingleRows(const Expr *Options, const ASTContext &Context);
/// The `get` of a dataset of the user's.
const FunctionDecl *getterOf(const CXXRecordDecl *Dataset);

/// Whether it has `FORWARD_HAS_DEFAULT_ARGS`.
bool declaresDefaultArguments(const CXXRecordDecl *Class);

} // namespace clang::nntidy::api
