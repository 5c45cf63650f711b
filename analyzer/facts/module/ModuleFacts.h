// What each member of a module is, and whether the registry holds it.
#pragma once

#include "api/Types.h"
#include "facts/Answer.h"
#include "facts/UserCode.h"

namespace clang::nntidy::facts {

enum class MemberKind {
  Tensor,
  Submodule,
  Container, ///< A collection or a plain struct of tensors or modules.
};

struct Member {
  const FieldDecl *Field = nullptr;
  MemberKind Kind = MemberKind::Tensor;
  /// `No` when it holds, on some path, state that is registered on none.
  Answer Registered = Answer::Unknown;
  /// The name that it is registered under, if that is a constant.
  std::optional<StringRef> Key;
  /// The call that registers it.
  SourceLocation Registration;

  // The rest describes what is left out when `Registered` is `No`.

  api::State Lost = api::State::None;
  bool HoldsModules = false;
  /// Where it gets the value that is left out.
  SourceLocation Filled;
  /// Where a copy is registered in its place.
  SourceLocation RegisteredCopy;
  /// Running code overwrites it, so it is a cache and not model state.
  bool IsScratch = false;
  /// The class looks after it without the registry: a constant that it moves
  /// itself, or a container that it only builds for its callers.
  bool HandledByHand = false;
  /// It has a `Rebinding`, which is the cause.
  bool IsStale = false;
  /// It is registered while it is still a null holder, which is the cause.
  bool RegisteredEmpty = false;

  /// Whether leaving it out is a fault that nothing more specific explains.
  bool isForgotten() const {
    return Registered == Answer::No && !IsScratch && !HandledByHand &&
           !IsStale && !RegisteredEmpty;
  }
};

/// A member and the registry come to hold different objects.
struct Rebinding {
  enum class Cause {
    Assigned,        ///< The member changes and the registry does not.
    ReplacedOutside, ///< `replace_module` changes only the registry.
    AssignedToCopy,  ///< The target is a copy of a handle, so nothing changes.
  };
  Cause How;
  /// The member of the user's class, if there is one.
  const FieldDecl *Field;
  /// The member of a LibTorch layer, as `weight` in `head->weight = ...`.
  const FieldDecl *Part;
  SourceLocation Site;
  SourceLocation Registration;
};

struct RegistrationFacts {
  /// One for each member that can hold a tensor or a module, however many
  /// constructors and template instances its class has.
  std::vector<Member> Members;
  /// At most one for each member.
  std::vector<Rebinding> Rebindings;
};

RegistrationFacts analyseRegistration(const UserCode &Code);

} // namespace clang::nntidy::facts
