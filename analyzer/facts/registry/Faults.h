// Faults in how a module is built, other than a member that is left out.
#pragma once

#include "facts/registry/ModuleFacts.h"

namespace clang::nntidy::facts {

struct BadName {
  enum class Cause { Empty, Dotted, Keyword, Repeated, InLoop };
  Cause How;
  const Expr *Name;
  std::string Key;
  /// The earlier registration, or the loop.
  SourceLocation Other = {};
};
std::vector<BadName> findBadNames(const Program &All);

/// A member that both `register_members()` and the user's own call register.
struct DoubleRegistration {
  const FieldDecl *Field;
  SourceLocation ByHand, Generated;
  bool HasOneKey;
};
std::vector<DoubleRegistration> findDoubleRegistrations(const Program &All);

/// A layer with parameters that one module registers, and also reaches through
/// a second key.
struct SharedLayer {
  SourceLocation Site, Other;
  enum Route {
    SecondCall,
    Holder, ///< The other call registers a module that holds it.
    Loop,   ///< `Other` is a loop that adds it to a container again and again.
  };
  Route Through;
  bool IsParameter = false;
};
std::vector<SharedLayer> findSharedLayers(const Program &All);

/// A copy constructor that copies the registry, and registers a name again.
struct CopiedName {
  SourceLocation Copy, Registration;
  std::string Key;
};
std::vector<CopiedName> findCopiedNames(const Program &All);

/// A registered member that an `operator=` leaves out while it copies the
/// registry.
struct ForgottenMember {
  const FieldDecl *Field;
  SourceLocation Copy;
};
std::vector<ForgottenMember> findForgottenMembers(const Program &All);

struct EmptyHolder {
  /// A member, or a local variable.
  const ValueDecl *Holder;
  SourceLocation Use;
  bool IsRegistered;
};
std::vector<EmptyHolder> findEmptyHolders(const Program &All);

struct BadReset {
  enum class Cause {
    RegistersOutside,
    NeverCalled,
    NotRebuilt,
    NotCleared,
    KeepsGrowing,
    ChildNotCloneable
  };
  Cause How;
  const CXXRecordDecl *Class;
  const FieldDecl *Field;
  SourceLocation Site;
};
std::vector<BadReset> findBadResets(const Program &All);

/// Whether anything but its constructors calls the `reset()` of \p Class.
bool isResetAgain(const UserCode &Code, const CXXRecordDecl *Class);

/// The constructions of layers that live for one forward.
std::vector<const Expr *> findLayersInForward(const Program &All);

struct WrongRole {
  /// The `register_buffer`, or the call that adds to a list of parameters.
  const Expr *Site;
  /// Where the tensor is made.
  const Expr *Tensor;
  const FieldDecl *Field;
  bool IsBuffer;
  /// It is the result of an operation, which no optimizer takes.
  bool IsComputed = false;
};
std::vector<WrongRole> findWrongRoles(const Program &All);

/// Registered members with parameters that nothing reads after construction.
std::vector<const Member *>
findUnusedMembers(const Program &All, const RegistrationFacts &Registration);

} // namespace clang::nntidy::facts
