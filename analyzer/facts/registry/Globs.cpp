#include "facts/registry/Globs.h"

#include "api/Library.h"

namespace clang::nntidy::facts {

/// Null unless \p Owner has \p Child under just one name, which is known.
static const Registration *registrationOf(const Registry &Modules,
                                          ObjectId Owner, ObjectId Child) {
  const Registration *Found = nullptr;
  for (const Registration &Each : Modules.log().Registrations) {
    if (!llvm::is_contained(Each.Objects, Child))
      continue;
    if (Found || !Each.Key || Each.Owners != Ids{Owner})
      return nullptr;
    Found = &Each;
  }
  return Found;
}

/// A buffer, or a layer such as a dropout, has nothing to freeze.
static bool hasNoWeights(const Object &Part, const Record &Known,
                         const Registration *Made) {
  return (Made && Made->How == api::Operation::RegisterBuffer) ||
         (Part.Kind == Sort::Module && Part.Class && api::isLayer(Part.Class) &&
          !api::has(api::stateOfLayer(Part.Class, Known.Settings),
                    api::State::Parameters));
}

Ids partsCoveredBy(const api::KeyGlob &Glob, ObjectId Model, const Heap &Memory,
                   const Registry &Modules, const Ids &Earlier) {
  llvm::DenseSet<ObjectId> Seen;
  const auto Covered = [&](const auto &Self, ObjectId Id,
                           const std::string &Key) -> Ids {
    const Object &Part = Memory.object(Id);
    if (Glob.names(Key) || llvm::is_contained(Earlier, Id) ||
        !Seen.insert(Id).second)
      return {Id};
    if (Part.Kind == Sort::Tensor)
      return {};
    if (!Part.IsConstructed)
      return Glob.mayNameWeightsOf(Part.Class, Key) ? Ids{Id} : Ids();
    Ids Found;
    bool IsWhole = true;
    for (const ObjectId Child : Modules[Id].Children) {
      const Registration *Made = registrationOf(Modules, Id, Child);
      if (hasNoWeights(Memory.object(Child), Modules[Child], Made))
        continue;
      const Ids Inside =
          Made ? Self(Self, Child, api::keyWithin(Key, Made->Key.value_or("")))
               : Ids{Child};
      IsWhole &= Inside == Ids{Child};
      unite(Found, Inside);
    }
    return IsWhole ? Ids{Id} : Found;
  };
  return Covered(Covered, Model, "");
}

/// With the modules in its members, which are all that is known of a model that
/// the run did not build.
static Ids childrenOf(ObjectId Module, Interpreter &Engine, const Heap &Memory,
                      const Registry &Modules) {
  Ids Found = Modules[Module].Children;
  if (Memory.object(Module).Origin == Birth::Built)
    return Found;
  api::anyInHierarchy(
      Memory.object(Module).Class, [&](const CXXRecordDecl *Each) {
        if (!api::inTorchNamespace(Each))
          for (const FieldDecl *Field : Each->fields())
            unite(Found, Memory.only(Sort::Module,
                                     Engine.member({{Module}}, Field).Objects));
        return false;
      });
  return Found;
}

Split splitBy(const std::optional<api::KeyGlob> &Glob, ObjectId Model,
              Interpreter &Engine, const Heap &Memory,
              const Registry &Modules) {
  Split Found;
  for (SmallVector<std::pair<ObjectId, std::string>, 2> Pending{{Model, ""}};
       !Pending.empty();) {
    const auto [Owner, Outer] = Pending.pop_back_val();
    for (const ObjectId Child : childrenOf(Owner, Engine, Memory, Modules)) {
      const Registration *Made = registrationOf(Modules, Owner, Child);
      const std::string Key =
          Made ? api::keyWithin(Outer, Made->Key.value_or("")) : "";
      if (Glob && Glob->names(Key))
        unite(Found.Named, Child);
      else if (Glob && !Key.empty() && Glob->liesWithin(Key))
        Pending.emplace_back(Child, Key);
      else
        unite(Found.Rest, Child);
    }
  }
  return Found;
}

} // namespace clang::nntidy::facts
