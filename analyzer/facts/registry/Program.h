// All the runs of a translation unit, and what they say about each object.
#pragma once

#include "facts/registry/Registry.h"
#include "facts/registry/Uses.h"
#include <map>

namespace clang::nntidy::facts {

/// An object and a write, each with what the registry domain knows of it.
struct Item : Object, Record {};
struct Assignment : Write, Occasion {};

/// A run with the registry domain, and with the registries that it built
/// followed to their ends.
struct Trace : Run, RegistryLog {
  /// Builds a \p Class with the constructor \p Function, which is null for the
  /// implicit one. Without a class it follows \p Function.
  Trace(const UserCode &Code, const CXXRecordDecl *Class,
        const FunctionDecl *Function, bool BuildsModules = false);

  const Item &operator[](ObjectId Id) const { return Items[Id]; }
  const Assignment &write(WriteId Id) const { return Writes[Id]; }

  /// The tensors and modules among \p Objects, and those in their structs.
  Ids leaves(const Ids &Objects) const;

  /// The member that \p Id was found in or first stored in, if any.
  const FieldDecl *homeOf(ObjectId Id) const;

  /// The cell of a member of the object under construction.
  std::optional<CellId> memberOfSelf(const ValueDecl *Field) const {
    return Self ? Memory.findMember(*Self, Field) : std::nullopt;
  }

  bool BuildsModules;
  /// Outside construction.
  UseMap Reads;
  /// In the registry of a module, itself or through containers.
  llvm::DenseSet<ObjectId> Registered;
  /// Might be: it escaped, or its own parts are registered one by one.
  llvm::DenseSet<ObjectId> Uncertain;
  /// In a container, whether or not that is registered.
  llvm::DenseSet<ObjectId> Contained;
  /// The registrations by their key, and those of tensors that no member holds.
  llvm::StringMap<SmallVector<const Registration *, 1>> ByKey;
  std::vector<const Registration *> OfOtherTensors;
  /// The user's modules whose constructors were given each object.
  llvm::DenseMap<ObjectId, SmallVector<SourceKey, 1>> PassedTo;

private:
  void addWithChildren(Ids Pending, llvm::DenseSet<ObjectId> &Set) const;
  void followRegistries(const UserCode &Code);

  std::vector<Item> Items;
  std::vector<Assignment> Writes;
};

/// The constructors that build a \p Class from nothing. Null stands for the
/// implicit one.
SmallVector<const CXXConstructorDecl *, 2>
constructorsOf(const CXXRecordDecl *Class);

/// Whether one of those has a body that is not visible.
bool isUnseen(const UserCode &Code, const CXXConstructorDecl *Constructor);

/// Whether \p Definition has no statement and no written initializer.
bool isEmpty(const CXXConstructorDecl *Definition);

class Program {
public:
  /// Runs every visible constructor of a module, and every function that can
  /// affect a member and is not reached from another run.
  explicit Program(const UserCode &Code);

  const UserCode &code() const { return Code; }
  const std::deque<Trace> &traces() const { return Traces; }
  ArrayRef<const Trace *> constructionsOf(const CXXRecordDecl *Class) const;

  /// Whether some constructor of \p Class cannot be read.
  bool hasUnseenConstructor(const CXXRecordDecl *Class) const {
    return Unseen.contains(Class);
  }

  /// Whether a registry holds the object. An argument of a constructor counts
  /// as unknown if a visible caller registers it.
  Answer isRegistered(const Trace &In, ObjectId Id) const;

  /// What visible callers pass for an argument of a constructor.
  SmallVector<std::pair<const Trace *, ObjectId>, 2>
  passedFor(const Trace &In, ObjectId Argument) const;

  /// What each constructor of its class leaves in the member \p Field. Empty
  /// unless that is one object, and nothing else adds to it.
  SmallVector<std::pair<const Trace *, ObjectId>, 1>
  builtInto(const ValueDecl *Field) const;

  /// The run of \p In again, following the constructors of its submodules.
  const Trace &withConstructors(const Trace &In) const;

private:
  void runConstructors(const CXXRecordDecl *Class);
  void runFunctions();
  ArrayRef<const Trace *>
  constructionsOfPlain(const CXXRecordDecl *Class) const;
  const Trace &add(const CXXRecordDecl *Class, const FunctionDecl *Function);
  Answer isRegistered(const Trace &In, ObjectId Id, SourceKey Borrower) const;

  const UserCode &Code;
  std::deque<Trace> Traces;
  llvm::DenseMap<const CXXRecordDecl *, SmallVector<const Trace *, 1>> ByClass;
  llvm::DenseMap<SourceKey, SmallVector<std::pair<const Trace *, ObjectId>, 1>>
      Callers;
  llvm::DenseSet<const CXXRecordDecl *> Unseen;
  llvm::DenseSet<SourceKey> Entered;
  /// The members to whose containers a function adds.
  llvm::DenseSet<SourceKey> Extended;
  mutable std::map<const Trace *, Trace> Deep;
  mutable std::deque<Trace> PlainTraces;
  mutable std::map<const CXXRecordDecl *, SmallVector<const Trace *, 1>> Plain;
  mutable std::map<std::pair<const Trace *, ObjectId>, Answer> Arguments;
};

} // namespace clang::nntidy::facts
