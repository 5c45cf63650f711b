// What all the runs together show about each member.
#pragma once

#include "facts/registry/States.h"

namespace clang::nntidy::facts {

/// A tensor or module that ends a run in a member, and in no registry.
struct LooseObject {
  const Trace *In;
  ObjectId Id;
  const Assignment *By;
  bool DuringConstruction;

  const Item &object() const { return (*In)[Id]; }
};

struct Evidence {
  const FieldDecl *Field = nullptr;
  std::vector<LooseObject> Loose;
  /// Some run leaves a registered object in it.
  bool HoldsRegistered = false;
  /// It is that object's own member, and not a second name for it.
  bool IsHome = false;
  /// Some run leaves an object in it that may be registered.
  bool HoldsUncertain = false;
  /// A constructor that could register it is not visible.
  bool ConstructionUnseen = false;
  /// A function other than a constructor registers whatever it holds, or may.
  bool RegisteredLater = false;
  bool RegisteredEmpty = false;
  /// Some run may leave it empty.
  bool MayBeEmpty = false;
  /// It is not always registered under one key, by its owner's constructor.
  bool EntryVaries = false;
  /// A function asks for its `parameters()`, as for an optimizer.
  bool ListsParameters = false;
  /// A function makes the tensor that it holds require gradients.
  bool MadeTrainable = false;
  /// The state that functions put into the container that it holds.
  api::State AddedLater = api::State::None;
  /// The classes whose construction leaves nothing loose in it.
  SmallVector<const CXXRecordDecl *, 1> SettledBy;
  const Registration *Call = nullptr;
};

/// By the key of the member, in an order that depends only on the source.
using EvidenceMap = llvm::MapVector<SourceKey, Evidence>;

EvidenceMap gatherEvidence(const Program &All, States &State);

} // namespace clang::nntidy::facts
