// What the marks on a class ask the generator for.
#pragma once

#include "api/Marks.h"
#include "api/Shapes.h"

namespace clang::nntidy::facts {

struct MarkedMember {
  /// Why it cannot be registered.
  enum class Fault {
    None,
    UnmarkedTensor,
    Unsupported, ///< `Form` says why.
    SeveralRoles,
    NotATensor,   ///< It has a tensor's role, and holds modules.
    HoldsNothing, ///< It has marks, and holds neither tensors nor modules.
    FrozenBuffer,
    Static,
    InvalidKey,
    BadPattern, ///< Its key has a place for an index that it has none for.
    Clash,      ///< `Rival` has its key.
  };

  const ValueDecl *Field;
  api::Shape Form;
  api::Role Role = api::Role::Module;
  std::string Key = {};
  bool Optional = false;
  bool Frozen = false;
  Fault Problem = Fault::None;
  const ValueDecl *Rival = nullptr;

  bool isRegistered() const {
    return Problem == Fault::None && Role != api::Role::Ignored;
  }

  /// Its line in the generated code.
  std::string statement() const;
};

struct MarkedClass {
  const CXXRecordDecl *Class;
  /// The declaration that `NNTIDY_MODULE` ends in.
  const CXXMethodDecl *Function;
  /// The direct bases that are marked, or derive from a marked class.
  SmallVector<const CXXBaseSpecifier *, 1> Bases = {};
  /// Its own members that hold tensors or modules, or have marks, in order.
  std::vector<MarkedMember> Members = {};

  /// The body of the generated function.
  std::vector<std::string> statements() const;
};

/// Nothing unless \p Class itself has `NNTIDY_MODULE`.
std::optional<MarkedClass> readMarks(const CXXRecordDecl *Class);

/// The tokens of \p Code, so that two texts can be compared however they are
/// formatted and commented.
std::string tokensOf(StringRef Code);

} // namespace clang::nntidy::facts
