// Faults that show in the calls which fill a registry.
#include "facts/registry/Faults.h"

#include "api/Marks.h"
#include "facts/registry/States.h"

namespace clang::nntidy::facts {

using api::Operation;

std::vector<BadName> findBadNames(const Program &All) {
  using Cause = BadName::Cause;
  std::vector<BadName> Found;
  for (const Trace &In : All.traces())
    for (const Registration &Call : In.Registrations) {
      if (Call.IsGenerated || Call.How == Operation::ReplaceModule)
        continue;
      BadName Bad{Cause::Keyword, Call.Site->getArg(0),
                  Call.Key ? Call.Key->str()
                           : api::patternOf(Call.Site->getArg(0))};
      if (Bad.Key.empty()) {
        Bad.How = Cause::Empty;
      } else if (StringRef(Bad.Key).contains('.')) {
        Bad.How = Cause::Dotted;
      } else if (Call.Earlier) {
        Bad.How = Cause::Repeated;
        Bad.Other = Call.Earlier->getExprLoc();
      } else if (Call.RepeatedBy) {
        Bad.How = Cause::InLoop;
        Bad.Other = Call.RepeatedBy->getBeginLoc();
      } else if (!api::isInvalidKey(Bad.Key)) {
        continue;
      }
      Found.push_back(Bad);
    }
  return Found;
}

std::vector<DoubleRegistration> findDoubleRegistrations(const Program &All) {
  std::vector<DoubleRegistration> Found;
  States Holds(All);
  for (const Trace &In : All.traces()) {
    llvm::DenseMap<ObjectId, const Registration *> Generated;
    for (const Registration &Call : In.Registrations)
      if (Call.IsGenerated)
        for (const ObjectId Id : Call.Objects)
          Generated[Id] = &Call;
    for (const Registration &Call : In.Registrations)
      for (const ObjectId Id : Call.Objects) {
        const Registration *Other = Generated.lookup(Id);
        if (!Other || Call.IsGenerated ||
            Call.How == Operation::ReplaceModule ||
            Call.Owners != Other->Owners || !In.homeOf(Id))
          continue;
        const bool HasOneKey = Call.Key == Other->Key && Call.How == Other->How;
        if (HasOneKey || api::has(Holds.heldBy(In, Id),
                                  api::State::Parameters | api::State::Buffers))
          Found.push_back({In.homeOf(Id), Call.Site->getExprLoc(),
                           Other->Site->getExprLoc(), HasOneKey});
      }
  }
  return Found;
}

std::vector<const Expr *> findLayersInForward(const Program &All) {
  std::vector<const Expr *> Found;
  States Holds(All);
  for (const Trace &In : All.traces()) {
    Ids Kept = In.Result;
    for (const CellId Id : In.Memory.cells())
      if (const auto *Variable =
              dyn_cast_or_null<VarDecl>(In.Memory.cell(Id).Declaration);
          Variable && Variable->hasGlobalStorage())
        unite(Kept, In.Memory.load(Id));
    for (const ObjectId Id : In.Memory.objects())
      if (In[Id].Home || llvm::binary_search(Kept, Id))
        unite(Kept, In[Id].Children);
    // A layer whose weights are set by hand serves as a function.
    for (const ObjectId Id : In.Memory.objects())
      if (const Item &Layer = In[Id];
          Layer.MadeInForward && Layer.Kind == Sort::Module && Layer.Site &&
          Layer.Origin == Birth::Built && !Layer.Home &&
          (Layer.Members.empty() || All.code().isUsers(Layer.Class)) &&
          !api::isModuleContainer(Layer.Class) &&
          All.isRegistered(In, Id) == Answer::No &&
          !llvm::binary_search(Kept, Id) &&
          api::has(Holds.heldBy(In, Id), api::State::Parameters))
        Found.push_back(Layer.Site);
  }
  return Found;
}

static bool isPlainTensor(const Trace &In, ObjectId Id) {
  const auto IsFromNothing = [&](ObjectId Each) {
    return In[Each].Origin == Birth::Built && !In[Each].Escaped;
  };
  return In[Id].Kind == Sort::Tensor && IsFromNothing(Id) &&
         llvm::all_of(In[Id].Inputs, IsFromNothing) &&
         !In[Id].has(Trait::FromParameter | Trait::FromArgument);
}

std::vector<WrongRole> findWrongRoles(const Program &All) {
  std::vector<WrongRole> Found;
  for (const Trace &In : All.traces()) {
    for (const Registration &Call : In.Registrations)
      for (const ObjectId Id : Call.Objects)
        if (Call.How == Operation::RegisterBuffer && isPlainTensor(In, Id) &&
            In[Id].has(Trait::Trainable) && !In[Id].has(Trait::Undecided) &&
            !api::isIgnored(In.homeOf(Id)))
          Found.push_back({Call.Site, In[Id].Site, In.homeOf(Id),
                           /*IsBuffer=*/true,
                           /*IsComputed=*/!In[Id].Inputs.empty()});

    // A later loop over the parameters may turn gradients on, as generated
    // registration does.
    if ((In.Class && All.code().hasHoles(In.Class)) ||
        llvm::any_of(In.Registrations,
                     std::mem_fn(&Registration::IsGenerated)) ||
        llvm::any_of(In.Memory.objects(), [&](ObjectId Id) {
          return In[Id].Origin == Birth::Existing &&
                 In[Id].has(Trait::Trainable);
        }))
      continue;
    for (const ObjectId List : In.Memory.objects())
      if (api::isParameterContainer(In[List].Class) && !In[List].Escaped &&
          !api::isIgnored(In.homeOf(List)))
        for (const ObjectId Id : In[List].Children)
          if (isPlainTensor(In, Id) && In[Id].Site &&
              !In[Id].has(Trait::Trainable | Trait::Fixed | Trait::Undecided))
            Found.push_back({In[Id].Site, In[Id].Site, In.homeOf(List),
                             /*IsBuffer=*/false});
  }
  return Found;
}

} // namespace clang::nntidy::facts
