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
    BadTie,     ///< It is neither one parameter nor one layer with a weight.
    BadTurns,   ///< It, or the member before it, has no key for each element.
  };

  const ValueDecl *Field;
  api::Shape Form;
  api::Role Role = api::Role::Module;
  std::string Key = {};
  bool Optional = false;
  bool Frozen = false;
  Fault Problem = Fault::None;
  const ValueDecl *Rival = nullptr;
  /// The expression for the parameter that it, or its weight, is tied to.
  std::optional<StringRef> TiedTo = std::nullopt;
  bool ByTurns = false;

  /// It gets its value, and its key, after all other members.
  bool isTiedTensor() const { return TiedTo && Role == api::Role::Parameter; }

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
  /// Its own members that hold tensors or modules, or have marks, in the order
  /// in which they register.
  std::vector<MarkedMember> Members = {};
  /// What `NNTIDY_ORDER` lists twice, or is none of those.
  SmallVector<StringRef, 1> Misordered = {};

  /// The body of the generated function.
  std::vector<std::string> statements() const;
};

/// Nothing unless \p Class itself has `NNTIDY_MODULE`.
std::optional<MarkedClass> readMarks(const CXXRecordDecl *Class);

/// The tokens of \p Code, so that two texts can be compared however they are
/// formatted and commented.
std::string tokensOf(StringRef Code);

} // namespace clang::nntidy::facts
