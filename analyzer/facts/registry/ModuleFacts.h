// What each member of a module is, and whether the registry holds it.
#pragma once

#include "api/Layers.h"
#include "api/Types.h"
#include "facts/Answer.h"
#include "facts/UserCode.h"

namespace clang::nntidy::facts {

class Program;

enum class MemberKind {
  Tensor,
  Submodule,
  Container, ///< A collection or a plain struct of tensors or modules.
};

/// A place where a member that is left out has its final value.
struct Completion {
  /// A constructor or `reset()`; null for the implicit constructor.
  const FunctionDecl *In;
  /// A statement of its body; null if the initializers finish the member.
  const Stmt *After;
  /// In place of those, the assignment in a method that runs later.
  const Expr *Assignment = nullptr;
  bool MayBeEmpty = false;
  /// It is the result of an operation on a tensor that requires gradients.
  bool IsComputed = false;
  /// A call that registers something else under the member's name, or a copy
  /// of its value; and whether that call could be given the member instead.
  const CallExpr *Rival = nullptr;
  bool CanReplaceRival = false;
  /// The first statement that gives it a value; null for an initializer.
  const Stmt *From = nullptr;
};

struct Member {
  const FieldDecl *Field = nullptr;
  MemberKind Kind = MemberKind::Tensor;
  /// `No` when it holds, on some path, state that is registered on none.
  Answer Registered = Answer::Unknown;
  /// Code that is not visible could register it.
  bool MayBeRegistered = false;
  /// The name that it is registered under, if that is a constant.
  std::optional<StringRef> Key;
  /// The call that registers it.
  SourceLocation Registration;

  // The rest describes what is left out when `Registered` is `No`.

  api::State Lost = api::State::None;
  bool HoldsModules = false;
  bool IsRandom = false;
  /// A method moves it and keeps the result, or one in another file may.
  bool IsReassigned = false;
  /// Where it gets the value that is left out.
  SourceLocation Filled;
  /// Where a copy is registered in its place.
  SourceLocation RegisteredCopy;
  /// Empty if registering it there would be wrong: a part of it is registered
  /// already, it is shared, or it gets another value later.
  std::vector<Completion> Completions;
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
  /// The name that the member is registered under, if that is a constant.
  std::optional<StringRef> Key = std::nullopt;
  /// Whenever the assignment runs, its target is defined, and in its owner's
  /// registry.
  bool IsAlwaysRegistered = false;
  bool IsBuffer = false;
  /// Code that did not parse may put it right.
  bool IsDoubtful = false;
};

struct RegistrationFacts {
  /// One for each member that can hold a tensor or a module, however many
  /// constructors and template instances its class has.
  std::vector<Member> Members;
  /// At most one for each member.
  std::vector<Rebinding> Rebindings;
};

RegistrationFacts analyseRegistration(const Program &All);

} // namespace clang::nntidy::facts
