#include "facts/registry/Completions.h"

#include "facts/Syntax.h"

namespace clang::nntidy::facts {

static void findRival(const LooseObject &Loose, const FieldDecl *Field,
                      Completion &Into) {
  const Trace &In = *Loose.In;
  StringRef Key = Field->getName();
  Key.consume_back("_");
  const auto Namesakes = In.ByKey.lookup(Key);
  for (const Registration *Each : llvm::concat<const Registration *const>(
           Loose.object().Kind == Sort::Tensor
               ? ArrayRef(In.OfOtherTensors)
               : ArrayRef<const Registration *>(),
           Namesakes)) {
    const Registration &Call = *Each;
    const bool Copies = llvm::any_of(Call.Objects, [&](ObjectId Id) {
      return In[Id].Kind == Sort::Tensor && !In[Id].Home &&
             (llvm::binary_search(In[Id].Inputs, Loose.Id) ||
              llvm::binary_search(Loose.object().Inputs, Id));
    });
    if (Call.Key != Key && !Copies)
      continue;
    Into.Rival = Call.Site;
    // It must come after the value, and register what no member holds.
    Into.CanReplaceRival = llvm::all_of(Call.Objects, [&](ObjectId Id) {
      return Id > Loose.Id && !In[Id].Home &&
             In[Id].Kind == Loose.object().Kind;
    });
  }
}

/// Whether registering \p Loose would list its tensors twice, cut a graph, or
/// let `to()` move a tensor that the caller still holds.
static bool belongsElsewhere(const LooseObject &Loose, const FieldDecl *Field) {
  const Trace &In = *Loose.In;
  const FieldDecl *Home = In.homeOf(Loose.Id);
  const bool IsSecondName =
      Home && keyOf(Home) != keyOf(Field) &&
      api::isModule(cast<CXXRecordDecl>(Home->getParent()));
  return IsSecondName || Loose.object().IsRepeated ||
         In.Contained.contains(Loose.Id) || In.PassedTo.contains(Loose.Id) ||
         (Loose.object().Kind == Sort::Tensor &&
          (Loose.object().has(Trait::FromParameter) ||
           Loose.object().Origin == Birth::Argument ||
           llvm::any_of(Loose.object().Inputs, [&](ObjectId Id) {
             return In[Id].Origin == Birth::Existing ||
                    (In[Id].has(Trait::Trainable) && In[Id].Home &&
                     In[Id].Home != Loose.object().Home);
           })));
}

std::vector<Completion> findCompletions(const Evidence &About,
                                        ArrayRef<const LooseObject *> Loose) {
  std::vector<Completion> Found;
  // Registering it during construction would leave a later value behind.
  const auto IsEarly = std::mem_fn(&LooseObject::DuringConstruction);
  if (About.HoldsRegistered || About.HoldsUncertain || About.ListsParameters ||
      (llvm::any_of(About.Loose, IsEarly) &&
       !llvm::all_of(About.Loose, IsEarly)) ||
      llvm::any_of(Loose, [&](const LooseObject *Each) {
        // One that is thawed later would train from the start.
        return belongsElsewhere(*Each, About.Field) ||
               (About.MadeTrainable && !Each->object().has(Trait::Trainable));
      }))
    return Found;
  // A subclass's construction repeats that of the class itself.
  const auto IsOwn = [&](const LooseObject *Each) {
    return Each->DuringConstruction &&
           keyOf(Each->In->Class) == keyOf(About.Field->getParent());
  };
  const bool HasOwn = llvm::any_of(Loose, IsOwn);
  for (const LooseObject *Each : Loose) {
    const Assignment &By = *Each->By;
    const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(By.In);
    if ((HasOwn && !IsOwn(Each)) ||
        (Constructor && Constructor->isDelegatingConstructor() && !By.During))
      continue;
    Completion New{By.In, By.During};
    if (!Each->DuringConstruction)
      New = {nullptr, nullptr, By.Site};
    else if (!By.In && Each->In->Root)
      New.In = Each->In->Root;
    New.From = New.After;
    New.IsComputed = !Each->object().Inputs.empty();
    if (Each->DuringConstruction)
      if (const auto Id = Each->In->memberOfSelf(About.Field))
        New.MayBeEmpty =
            llvm::any_of(Each->In->Memory.load(*Id), [&](ObjectId Held) {
              const Item &Value = (*Each->In)[Held];
              // The caller may pass a null holder.
              return Value.Origin == Birth::Empty ||
                     (Value.Origin == Birth::Argument &&
                      Value.Kind == Sort::Module && !Value.IsElement &&
                      api::kindOf(About.Field->getType()) !=
                          api::TypeKind::Module);
            });
    findRival(*Each, About.Field, New);

    const auto Same = llvm::find_if(Found, [&](const Completion &Other) {
      return Other.Assignment || New.Assignment
                 ? Other.Assignment && New.Assignment &&
                       Other.Assignment->getExprLoc() ==
                           New.Assignment->getExprLoc()
                 : (Other.In ? keyOf(Other.In) : 0) ==
                       (New.In ? keyOf(New.In) : 0);
    });
    if (Same == Found.end()) {
      Found.push_back(New);
      continue;
    }
    Same->IsComputed |= New.IsComputed;
    if (Same->From &&
        (!New.From || New.From->getBeginLoc() < Same->From->getBeginLoc()))
      Same->From = New.From;
    if (New.After &&
        (!Same->After || Same->After->getBeginLoc() < New.After->getBeginLoc()))
      Same->After = New.After;
  }
  return Found;
}

} // namespace clang::nntidy::facts
