// What a constructor leaves in its members and in the registry, on each path.
//
// The checker's engine joins its paths, and so cannot tell that a member has a
// value exactly when it is registered, or that `"block" + std::to_string(i)`
// counts with a vector. Here each path is followed by itself.
#pragma once

#include "codegen/migrate/Places.h"

namespace clang::nntidy::migrate {

/// A tensor or a module.
struct Object {
  enum class Fill : uint8_t { Empty, Full, Maybe };
  Fill Holds = Fill::Maybe;
  /// For one of LibTorch's containers: whether it has children.
  Fill Children = Fill::Maybe;
  /// How many steps were done before it got its first.
  size_t FilledAt = 0;
  /// The container that it was last put into.
  std::optional<size_t> Container = std::nullopt;
  /// A holder member made it, for want of an initializer, and nothing used it.
  bool IsUnusedDefault = false;
  /// It has a graph that leads to a registered parameter, made here.
  SourceLocation Derived = {};
  size_t DerivedAt = 0;
};

/// A call of `register_*`.
struct Entry {
  const CallExpr *Site;
  api::Role Role;
  std::string Key;
  size_t Held;
  bool IsFrozen, InLoop, InInitializer;
  /// How many steps were done before it.
  size_t Time;
};

/// Code that could tell what is registered so far.
struct Observer {
  SourceLocation Site;
  size_t Time;
};

/// A statement of a function's own block that ran to its end. The block itself
/// stands for a constructor's initializers.
struct Step {
  const FunctionDecl *In;
  const Stmt *After;

  bool operator==(const Step &) const = default;
};

struct Ending {
  struct Member {
    /// One object, or the elements of a container; nothing if not known.
    std::optional<std::vector<size_t>> Held;
    /// How many steps were done before it last changed.
    size_t Time = 0;
    /// What its holder made for want of an initializer.
    std::optional<size_t> Default = std::nullopt;
  };

  const CXXConstructorDecl *Constructor = nullptr;
  std::vector<Object> Objects;
  /// Without the tensors that are undefined.
  std::vector<Entry> Registry;
  llvm::DenseMap<const FieldDecl *, Member> Members;
  std::vector<Step> Steps;
  std::vector<Observer> Observers;
};

struct Construction {
  std::vector<Ending> Endings;
  /// The definitions of the constructors, and of the methods that they call.
  llvm::SetVector<const FunctionDecl *> Builders;
  /// Each `register_*` call that ran, with its function or constructor.
  llvm::MapVector<const CallExpr *, const FunctionDecl *> Sites;
};

/// Those of \p Class that the user declared and that do not merely copy. Null
/// stands for the implicit one.
SmallVector<const CXXConstructorDecl *, 2>
constructorsToFollow(const facts::UserCode &Code, const CXXRecordDecl *Class);

Refused followConstruction(const facts::UserCode &Code,
                           const CXXRecordDecl *Class, Construction &Into);

} // namespace clang::nntidy::migrate
