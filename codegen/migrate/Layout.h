// The marks that make `register_members()` do what a class's own calls did.
#pragma once

#include "codegen/migrate/Construction.h"

namespace clang::nntidy::migrate {

/// A member that the generated code registers.
struct Slot {
  /// Null for a new member, which takes what the call `Site` registered.
  const FieldDecl *Field = nullptr;
  const CallExpr *Site = nullptr;
  std::string Name;
  api::Role Role = api::Role::Module;
  /// For a container, a pattern.
  std::string Key;
  bool IsOptional = false, IsFrozen = false;
  /// A container that the paths which do not register it leave without
  /// children.
  bool UnlessEmpty = false;
  /// Its elements alternate with those of the slot before it.
  bool ByTurns = false;
  /// A holder that made a module of its own on the paths that register none.
  bool StartsNull = false;
  /// A raw pointer whose object the registry owned.
  bool BecomesShared = false;
};

struct Layout {
  /// In the order in which they register.
  std::vector<Slot> Slots;
  /// That is not the order of their declarations.
  bool NeedsOrder = false;
  /// `register_members()` comes after each of these.
  std::vector<Step> Anchors;
  /// The constructors that register nothing, where others do.
  std::vector<const CXXConstructorDecl *> Placeholders;
  /// The member that each call's value ends up in.
  llvm::DenseMap<const CallExpr *, const FieldDecl *> Destinations;

  const Slot *slotOf(const FieldDecl *Field) const;
};

/// Finds the slots, and confirms on every path that they give the same keys,
/// for the same objects, in the same order.
Refused findSlots(const facts::UserCode &Code, const CXXRecordDecl *Class,
                  const Construction &Built, Layout &Into);

/// Finds where, on every path, the members are complete and nothing has yet
/// looked at the registry.
Refused findAnchors(const Construction &Built, Layout &Into);

} // namespace clang::nntidy::migrate
