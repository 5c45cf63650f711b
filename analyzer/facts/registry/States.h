// Which objects have parameters, buffers or a mode.
#pragma once

#include "facts/registry/Program.h"
#include <set>

namespace clang::nntidy::facts {

class States {
public:
  explicit States(const Program &All) : All(All) {}

  const Program &program() const { return All; }

  /// The state that is certain to be lost if the object is not registered. A
  /// container loses nothing through children that are registered elsewhere.
  api::State lostWith(const Trace &In, ObjectId Id);

  /// All the state that the object is certain to have.
  api::State heldBy(const Trace &In, ObjectId Id) { return of(In, Id, false); }

  /// The same in a run that is still going, or that follows constructors.
  api::State ofObject(const Heap &Memory,
                      llvm::function_ref<const Record &(ObjectId)> RecordOf,
                      ObjectId Id);

  /// The state that every module of \p Class is certain to have.
  api::State ofClass(const CXXRecordDecl *Class);

private:
  api::State of(const Trace &In, ObjectId Id, bool OnlyUnregistered);
  api::State ofModule(const Trace &In, ObjectId Id, bool OnlyUnregistered);
  api::State ofField(const ValueDecl *Field);
  api::State ofConstruction(const Trace &In);
  api::State ofObject(const Trace &In, ObjectId Id);
  api::State ofOwnCode(const CXXRecordDecl *Class);

  const Program &All;
  llvm::DenseMap<const CXXRecordDecl *, api::State> Classes;
  llvm::DenseMap<const CXXRecordDecl *, api::State> OwnCode;
  /// The objects being asked about, since containers may form a cycle.
  std::set<std::pair<const Trace *, ObjectId>> Open;
};

} // namespace clang::nntidy::facts
